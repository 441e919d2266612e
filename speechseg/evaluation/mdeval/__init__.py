"""The exact-end SU error of NIST's md-eval, version 22, as run with `-w -W -t 1.0 -l 2`."""

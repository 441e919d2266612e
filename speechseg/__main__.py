"""`python -m speechseg` is the `speechseg` command."""

from speechseg.cli import main

if __name__ == "__main__":
    main()

# shellcheck shell=bash
# What every recipe's path.sh starts from. It is sourced in the recipe's folder.

# The helper scripts need the Python that speechseg is installed in.
if _speechseg=$(command -v speechseg); then
  PATH=$(dirname "$(readlink -f "$_speechseg")"):$PATH
elif [[ -x ../../.venv/bin/speechseg ]]; then
  PATH=$PWD/../../.venv/bin:$PATH
else
  echo "$0: speechseg is not on PATH; install it, or activate its environment" >&2
  exit 1
fi
export PATH=$PWD/../utils:$PATH
export PYTHONPATH=$PWD/..${PYTHONPATH:+:$PYTHONPATH}
# Kaldi's tables are sorted by byte, and hold UTF-8.
export LC_ALL=C PYTHONUTF8=1
# A job is one thread; --nj is the way to use more.
export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1

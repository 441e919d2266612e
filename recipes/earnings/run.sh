#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
. ./cmd.sh
. ../steps/standard.sh

help_message="Usage: run.sh --corpus DIR [--audio DIR] [options]

Sentences in four recognisers' output for earnings calls, from https://github.com/revdotcom/speech-datasets
  --corpus DIR  that repository: it holds earnings21/ and earnings22/
  --audio DIR   has CALL.mp3 at any depth. Default: the corpus, if Git LFS has fetched them all
  --sets FILE   the recordings of each set. Default: conf/sets.txt
$standard_help"
corpus="" audio="" sets=$PWD/conf/sets.txt
. conf/run.conf
. ../utils/parse_options.sh
take_corpus "$@"
make_absolute audio sets
. ./path.sh

run_stage 0 prepare "$corpus" "$audio" "$sets" "$(fingerprint "$sets" "$corpus" "$audio")"
run_standard_stages

#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
. ./cmd.sh
. ../steps/standard.sh

help_message="Usage: run.sh --corpus DIR [--audio DIR] [options]

Sentences and topics in the ICSI Meeting Corpus, from https://groups.inf.ed.ac.uk/ami/icsi/download/
  --corpus DIR  the NXT annotations with the third-party contributions: it holds Words/ and Contributions/
  --audio DIR   has MEETING.interaction.wav at any depth. Default: the corpus, if it has them all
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

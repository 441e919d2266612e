#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
. ./cmd.sh
. ../steps/standard.sh

help_message="Usage: run.sh --corpus DIR [options]

Sentences in read books, with audio and phones. LibriSpeech is at https://www.openslr.org/12/ as clips without
punctuation. This recipe takes it joined into chapters and marked from the books; docs/recipes.md says how.
  --corpus DIR  holds audio/CHAPTER.*, and for train, dev and test SET.ctm and SET.phones.ctm, gzipped or not
$standard_help"
corpus=""
. conf/run.conf
. ../utils/parse_options.sh
take_corpus "$@"
. ./path.sh

run_stage 0 prepare "$corpus" "$(fingerprint "$corpus")"
run_standard_stages

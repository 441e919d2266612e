#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
. ./cmd.sh
. ../steps/standard.sh

help_message="Usage: run.sh --corpus DIR [options]

Sentences in spoken French, from words and their times. The treebank is Universal Dependencies' French-Rhapsodie.
This recipe takes it as CTM files with the sentence ends marked; docs/recipes.md says how.
  --corpus DIR  holds train.ctm, dev.ctm and test.ctm, gzipped or not
$standard_help"
corpus=""
. conf/run.conf
. ../utils/parse_options.sh
take_corpus "$@"
. ./path.sh

run_stage 0 prepare "$corpus"
run_standard_stages

#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
. ./cmd.sh
. ../steps/standard.sh

help_message="Usage: run.sh --corpus DIR [options]

Topics in the chapters of the textbook Clinical Methods, which comes with Eisenstein and Barzilay's code at
http://groups.csail.mit.edu/rbg/code/bayesseg/. It is written text, so only stages 0, 5 and 6 exist.
  --corpus DIR  holds CHAPTER.ref files in Choi's format, itself or in test/
$standard_help"
corpus=""
. conf/run.conf
. ../utils/parse_options.sh
take_corpus "$@"
check_names topic_methods
. ./path.sh

topics() {
  find_topics test data/test/chapters data/test/counts
}

score() {
  build "$results" "$(fingerprint conf/about.md data/test "$exp/topics")" score_methods "topic methods=$topic_methods"
}

score_methods() {
  rm -rf "$exp/scores"
  score_topics test data/test/reference sentences
  write_results "$@"
}

choose_experiment
run_stage 0 prepare "$corpus" "$(fingerprint "$corpus")"
build_stage 5 topics
build_stage 6 score

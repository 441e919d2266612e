#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
. ./path.sh
. ./cmd.sh

# shellcheck disable=SC2034  # parse_options.sh and stages.sh read these
{
  help_message="Rebuilds the English tagger and the ranker that titles use, and scores the titles. Needs the train extra.
usage: $0 --corpora DIR --texts DIR --teacher PYTHON [--split dev] [--stage N] [--stop-stage N]
  --corpora   chapters/SET/SPLIT.jsonl.xz; ami/ and icsi/ with train.ctm.gz; earnings22/train.txt.gz
  --texts     podcasts/, a copy of github.com/thechangelog/transcripts, and
              text/en/ with games.txt, hearings.txt, interviews.txt and news.txt
  --teacher   a Python that has spaCy and its model en_core_web_sm
Stages 3 and 5 write tagger.npz and ranker.npz into speechseg/topic/titles/, so install speechseg as editable.
Stage 6 writes the table of docs/titles.md, and each title beside its publisher's, to exp/."
  stage=0 stop_stage=100 force=false
}
corpora='' texts='' teacher='' split=dev
. ../utils/parse_options.sh
. ../utils/stages.sh
for folder in corpora texts; do
  require "$folder"
  make_absolute "$folder"
done
require teacher
[[ $teacher != */* ]] || make_absolute teacher
package=../../speechseg/topic/titles

link_data() {
  mkdir -p data exp
  ln -sfn "$corpora" data/corpora
  ln -sfn "$texts" data/texts
}

sample_texts() {
  $train_cmd exp/log/texts.log python3 local/texts.py data/corpora data/texts exp
}

annotate() {
  $train_cmd exp/log/annotate.log "$teacher" local/annotate.py exp/sentences.txt exp/tagged.txt
}

train_tagger() {
  $train_cmd exp/log/train_tagger.log python3 local/train_tagger.py exp/tagged.txt exp/words.json $package/tagger.npz
}

# The salience weights are indexed by the tagger's vocabulary, so tagger.npz and ranker.npz belong together.
train_salience() {
  $train_cmd exp/log/train_salience.log python3 local/train_salience.py data/corpora exp/salience.npz
}

train_grader() {
  $train_cmd exp/log/train_grader.log \
    python3 local/train_grader.py data/corpora data/texts exp/salience.npz $package/ranker.npz
}

score() {
  python3 local/evaluate.py data/corpora "$1" "exp/$1.tsv" | tee "exp/$1.md"
}

run_stage 0 link_data "$corpora" "$texts"
run_stage 1 sample_texts
run_stage 2 annotate
run_stage 3 train_tagger
run_stage 4 train_salience
run_stage 5 train_grader
run_stage 6 score "$split"

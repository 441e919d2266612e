#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
. ./path.sh
. ./cmd.sh

# shellcheck disable=SC2034  # parse_options.sh and stages.sh read these
{
  help_message="Rebuilds the large model and its RESULTS.md. README.md says what to install.
usage: $0 --corpora DIR [--nj N] [--stage N] [--stop-stage N]
  --corpora  the corpora, laid out as README.md says
  --nj       encoding jobs; each needs 1 GB
Stages 0 to 6 rebuild the model, and 7 and 8 measure it. An interrupted run goes on where it stopped."
  stage=0 stop_stage=100 force=false
}
corpora='' nj=1
. ../utils/parse_options.sh
. ../utils/stages.sh
require corpora
make_absolute corpora

unpack() {
  mkdir -p data
  ln -sfn "$corpora" data/corpora
  for archive in text podcasts sources/speech-datasets; do
    tar -xJf "$corpora/$archive.tar.xz" -C data
  done
  ln -sfn speech-datasets/earnings22/transcripts/force_aligned_nlp_references data/earnings22
  ln -sfn speech-datasets/earnings21/output data/earnings21_output
  speechseg download large
}

draw() {
  $train_cmd exp/log/draw.log python3 local/draw.py conf/mix.toml data exp/material.pickle
}

encode() {
  $train_cmd "JOB=1:$nj" exp/log/encode.JOB.log python3 local/encode.py exp/material.pickle exp/states JOB "$nj"
}

train() {
  $train_cmd exp/log/train.log python3 local/train.py conf/mix.toml data exp/material.pickle exp/states exp/head
}

reread() {
  $train_cmd exp/log/reread.log python3 local/train_rereader.py conf/mix.toml exp/material.pickle exp/states exp/head \
    exp/reread
}

finish() {
  $train_cmd exp/log/finish.log python3 local/finish.py exp/reread data exp/states exp/model
}

# Its English part is the bundled model, which the package already holds.
install() {
  mkdir -p ../../speechseg/models/large
  cp exp/model/manifest.json exp/model/arrays.npz ../../speechseg/models/large/
}

align() {
  mkdir -p data/interviews
  for text in "$corpora"/interviews/*.txt; do
    name=$(basename "$text" .txt)
    once "$name" speechseg align "${text%.txt}.mp3" "$text" -o "data/interviews/$name.ctm"
  done
}

# The table of languages belongs in the model card, between its two marker comments.
report() {
  local card=../../docs/model-card.md
  { echo && python3 local/evaluate.py exp/model data exp/states languages --split test && echo; } >exp/languages.md
  python3 local/evaluate.py exp/model data exp/states english recognisers spoken --split test >exp/scores.md
  cat conf/method.md exp/scores.md >RESULTS.md
  sed -e '/<!-- languages -->/r exp/languages.md' -e '/<!-- languages -->/,/<!-- end -->/{//!d;}' $card >exp/card.md
  cp exp/card.md $card
}

run_stage 0 unpack "$corpora"
run_stage 1 draw "$(cksum <conf/mix.toml)"
run_stage 2 encode
run_stage 3 train
run_stage 4 reread
run_stage 5 finish
run_stage 6 install
run_stage 7 align
run_stage 8 report

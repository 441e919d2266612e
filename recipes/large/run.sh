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
  --nj       jobs for encoding and fine-tuning; each needs 3 GB
Stages 0 to 7 rebuild the model, and 8 and 9 measure it. An interrupted run goes on where it stopped."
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

tune() {
  once draw $train_cmd exp/log/draw_tuning.log python3 local/draw.py conf/tuning.toml data exp/tuning.pickle
  once clear rm -f exp/tuning.pt
  $train_cmd "JOB=1:$nj" exp/log/tune.JOB.log python3 local/tune.py conf/tuning.toml data exp/tuning.pickle exp/head \
    exp/tuning.pt
}

convert() {
  $train_cmd exp/log/export.log python3 local/export.py conf/tuning.toml exp/tuning.pickle exp/head exp/tuning.pt exp/tuned
}

finish() {
  $train_cmd exp/log/finish.log python3 local/finish.py exp/tuned data exp/states exp/model
}

# Its English part is the bundled model, which the package already holds.
install() {
  mkdir -p ../../speechseg/models/large
  cp exp/model/manifest.json exp/model/arrays.npz ../../speechseg/models/large/
  python3 -c 'import speechseg; print(speechseg.load_model("exp/model").method.checkpoint.update)' \
    >../../speechseg/encoder/updates/current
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
run_stage 4 tune "$(cksum <conf/tuning.toml)"
run_stage 5 convert
run_stage 6 finish
run_stage 7 install
run_stage 8 align
run_stage 9 report

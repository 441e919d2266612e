#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
. ./path.sh
. ./cmd.sh

# shellcheck disable=SC2034  # parse_options.sh and stages.sh read these
{
  help_message="Rebuilds the bundled English model and its RESULTS.md. Needs the train extra.
usage: $0 --corpora DIR --podcasts DIR --speech-datasets DIR [--stage N] [--stop-stage N]
  --corpora          marked CTMs, chapters/ and text.tar.xz, laid out as README.md says
  --podcasts         a copy of github.com/thechangelog/transcripts
  --speech-datasets  a copy of github.com/revdotcom/speech-datasets
Stages 0 to 4 rebuild the model. Stages 5 to 7 measure it, which trains four smaller ones."
  stage=0 stop_stage=100 force=false
}
corpora='' podcasts='' speech_datasets=''
left_out_words=10000000
. ../utils/parse_options.sh
. ../utils/stages.sh
for folder in corpora podcasts speech_datasets; do
  require "$folder"
  make_absolute "$folder"
done

link_data() {
  mkdir -p data
  ln -sfn "$corpora" data/corpora
  ln -sfn "$podcasts" data/podcasts
  ln -sfn "$speech_datasets/earnings22/transcripts/force_aligned_nlp_references" data/earnings22
  ln -sfn "$speech_datasets/earnings21/transcripts/nlp_references" data/earnings21
  ln -sfn "$speech_datasets/earnings21/output" data/earnings21_output
  tar -xJf "$corpora/text.tar.xz" -C data text/en
}

train() {
  $train_cmd exp/log/train.log python3 local/train.py conf/mix.toml data exp/network
}

broaden() {
  $train_cmd exp/log/broaden.log python3 local/train.py conf/broad.toml data exp/broad_network --start exp/network
}

finish() {
  $train_cmd exp/log/finish.log python3 local/finish.py exp/broad_network data/corpora exp/model
  $train_cmd exp/log/marks.log python3 local/fit_marks.py exp/model data exp/mark_weights.json
}

install() {
  cp exp/mark_weights.json ../../speechseg/sentence/decode/
  cp exp/model/manifest.json exp/model/arrays.npz ../../speechseg/models/english/
}

evaluate() {
  python3 local/evaluate.py exp/model data --split test >exp/scores.md
}

train_without() {
  local name=$*
  name=${name// /-}
  $train_cmd "exp/log/train_without_$name.log" \
    python3 local/train.py conf/mix.toml data "exp/network_without_$name" --words "$left_out_words" --without "$@"
  $train_cmd "exp/log/finish_without_$name.log" \
    python3 local/finish.py "exp/network_without_$name" data/corpora "exp/without/$name" --without "$@"
}

# These models have only the first round of training, so they are compared with that round's network.
leave_out() {
  once none $train_cmd exp/log/finish_first_round.log python3 local/finish.py exp/network data/corpora exp/first_round
  once earnings train_without earnings
  once icsi train_without icsi
  once ami train_without ami
  once small train_without librispeech rhapsodie
}

report() {
  python3 local/evaluate.py exp/first_round data --split test --left-out exp/without >exp/left_out.md
  cat conf/method.md exp/scores.md exp/left_out.md >RESULTS.md
}

run_stage 0 link_data "$corpora" "$podcasts" "$speech_datasets"
run_stage 1 train "$(cksum <conf/mix.toml)"
run_stage 2 broaden "$(cksum <conf/broad.toml)"
run_stage 3 finish
run_stage 4 install
run_stage 5 evaluate
run_stage 6 leave_out "$left_out_words"
run_stage 7 report

#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
. ./path.sh
. ./cmd.sh

# shellcheck disable=SC2034  # parse_options.sh and stages.sh read these
{
  help_message="Rebuilds the bundled topic prior and the word list for titles, and measures the topic methods.
usage: $0 --corpora DIR --podcasts DIR [--stage N] [--stop-stage N]
  --corpora   ami/, icsi/ and icsi25/ as marked CTMs with topic tables; earnings22/train.txt.gz;
              clinical/, lectures/ and choi/ as .ref files; each in test/
  --podcasts  a copy of github.com/thechangelog/transcripts
Stages 0 to 3 rebuild and install the two files. Stages 4 and 5 write the tables of docs/topics.md to exp/."
  stage=0 stop_stage=100 force=false
}
corpora='' podcasts=''
. ../utils/parse_options.sh
. ../utils/stages.sh
for folder in corpora podcasts; do
  require "$folder"
  make_absolute "$folder"
done

link_data() {
  mkdir -p data exp
  ln -sfn "$corpora" data/corpora
  ln -sfn "$podcasts" data/podcasts
}

word_statistics() {
  $train_cmd exp/log/word_statistics.log python3 local/word_statistics.py data/corpora data/podcasts exp/word_statistics.tsv
}

train() {
  $train_cmd exp/log/train.log python3 local/train.py conf/balance.toml data/corpora exp/prior.json
}

install() {
  cp exp/prior.json ../../speechseg/topic/prior/
  cp exp/word_statistics.tsv ../../speechseg/topic/titles/
}

tables() {
  python3 local/evaluate.py "$1" data/corpora >"exp/$1.md"
}

run_stage 0 link_data "$corpora" "$podcasts"
run_stage 1 word_statistics
run_stage 2 train "$(cksum <conf/balance.toml)"
run_stage 3 install
run_stage 4 tables default
run_stage 5 tables methods

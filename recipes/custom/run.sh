#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
. ./cmd.sh
. ../steps/standard.sh

help_message="Usage: run.sh --data DIR [--ctm FILE] [--phones FILE] [--topics FILE] [options]

Train and score on your own corpus.
  --data DIR       a Kaldi data directory, which is split 60/20/20 by recording
  --train DIR, --dev DIR, --test DIR  your own split, instead
  --ctm FILE       word times for all of them. Default: a directory's own CTM, else its audio is aligned
  --phones FILE    phone times, likewise
  --topics FILE    a TSV with the columns recording, start and title
  --ends WHAT      marks (default) or utterances: what ends a sentence in the text
  --language CODE  default: en
  --run-pipes true run the shell commands in wav.scp
$standard_help"
data="" train="" dev="" test="" ctm="" phones="" topics=""
. conf/run.conf
. ../utils/parse_options.sh
(($# == 0)) || usage_error "unexpected argument $1; see --help"
inputs=(data train dev test ctm phones topics)
make_absolute "${inputs[@]}"
paths=("$data" "$train" "$dev" "$test" "$ctm" "$phones" "$topics")
keep_clear "${paths[@]}"
. ./path.sh

# The bundled model needs no training, so it can be tested on everything.
needs_training=$([[ $methods == bundled ]] && echo false || echo true)
if ((stage == 0)); then
  [[ -n $data$test ]] || usage_error "--data is needed, or --train, --dev and --test; see --help"
  run_stage 0 prepare "${paths[@]}" "$needs_training" "$run_pipes" "$(fingerprint "${paths[@]}")"
fi
if [[ $alignments == corpus && ! -f data/test/ctm ]]; then
  alignments=$([[ -f data/test/wav.scp ]] && echo speechseg || echo segments)
fi
[[ $alignments != segments ]] || methods=${methods#pause }
run_standard_stages

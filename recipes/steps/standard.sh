# shellcheck shell=bash
# The stages that the recipes share, and their options. A run.sh sources this, changes what its corpus needs,
# parses its command line, runs its own stage 0 and then calls run_standard_stages.
#
# Only names under data/ and exp/ are given to $train_cmd and $decode_cmd, which pass their words through a shell.

: "${train_cmd:?is set in cmd.sh}" "${decode_cmd:?is set in cmd.sh}"
. ../utils/stages.sh

stage=0 stop_stage=100 force=false nj=1
alignments=corpus
ends=marks
run_pipes=false
own_marks=false
test_sets="test"
topic_sets="test"
. ../steps/standard.conf

# shellcheck disable=SC2034 # each run.sh ends its help with this
standard_help="
Options that all recipes share:
  --stage N, --stop-stage N  0 prepare, 1 align, 2 prosody, 3 train, 4 decode, 5 topics, 6 score
  --nj N                     parallel jobs
  --force true               repeat stages that are done
  --config FILE              settings, as in conf/run.conf
  --topic-methods \"A B\"      methods of speechseg topics
and, for speech:
  --methods \"A B\"            methods of speechseg train, or bundled
  --topic-system METHOD      whose sentences the topics are found in
  --alignments SOURCE        corpus, speechseg, segments, or a folder with SET.ctm or SET/*.TextGrid for each set"

# check_names VARIABLE...: their words become file names and parts of commands.
check_names() {
  local name
  for name; do
    [[ ${!name} =~ ^[a-zA-Z0-9_\ -]*$ ]] || usage_error "--${name//_/-} takes names, not \"${!name}\""
  done
}

# fingerprint PATH...: changes when a file below them does, so that a stage notices new input.
fingerprint() {
  local path
  for path; do
    [[ -z $path ]] || find -H "$path" -type f ! -name '*.wav' ! -name '*.flac' ! -name '*.ark' -exec cksum {} + | sort
  done | cksum
}

# keep_clear PATH...: refuses inputs that lie where a stage will write.
keep_clear() {
  local path ours
  for path; do
    for ours in data/{train,dev,test} exp/{ali,audio}; do
      [[ ! -e $path || ! -e $ours || $(readlink -f "$path")/ != "$(readlink -f "$ours")"/* ]] ||
        usage_error "$path lies in $ours, which the recipe overwrites; move it"
    done
  done
}

# take_corpus [DIR]: the corpus may be named without --corpus, and only stage 0 needs it.
take_corpus() {
  (($# <= 1)) || usage_error "unexpected argument $2; options come first"
  corpus=${1:-$corpus}
  ((stage > 0)) || require corpus
  make_absolute corpus
  keep_clear "$corpus"
}

# Stage 0 passes its settings to the recipe's own script.
prepare() {
  local set
  for set in train dev $test_sets $topic_sets; do
    rm -rf "data/$set"
  done
  python3 local/prepare.py "$@"
}

run_standard_stages() {
  check_names methods topic_methods topic_system language ends test_sets topic_sets
  [[ -n $methods ]] || usage_error "--methods names no method"
  [[ " $methods " == *" $topic_system "* ]] || topic_system=${methods##* }
  ((stage <= 6)) || usage_error "the last stage is 6"
  ((stage < 2)) || [[ -d exp/ali ]] || usage_error "run stages 0 and 1 first"
  local given=
  if [[ ! $alignments =~ ^(corpus|speechseg|segments)$ ]]; then
    [[ -d ${caller_dir:?}/$alignments || ($alignments == /* && -d $alignments) ]] ||
      usage_error "--alignments takes corpus, speechseg, segments or a folder, not \"$alignments\""
    make_absolute alignments
    keep_clear "$alignments"
    given=$(fingerprint "$alignments")
  fi
  run_stage 1 align "$alignments" "$ends" "$given" "$(every_set)"
  run_stage 2 prosody
  run_stage 3 train "$methods" "$topic_system" "$language"
  run_stage 4 decode "$methods" "$topic_system"
  run_stage 5 topics "$topic_methods"
  run_stage 6 score "$methods" "$(fingerprint conf/about.md)"
}

every_set() {
  local training="train dev"
  [[ $methods != bundled ]] || training=
  tr ' ' '\n' <<<"$training $test_sets $topic_sets" | awk 'NF && !seen[$0]++'
}

# The flags that give a command the audio and the phones of a set, where there are any.
evidence() {
  [[ ! -d exp/audio || $alignments == segments ]] || echo --audio exp/audio
  [[ $# == 0 || ! -f exp/ali/$1/phones.ctm ]] || echo --phones "exp/ali/$1/phones.ctm"
}

# Stage 1 writes exp/ali/SET/marked.ctm to train on, and bare.ctm, without any mark, to decode.
align() {
  local set sets
  read -rd '' -a sets < <(every_set) || true
  once audio python3 -m steps.link_audio "$run_pipes" exp/audio "${sets[@]/#/data/}"
  for set in "${sets[@]}"; do
    once "$set" align_set "$set"
  done
}

align_set() {
  local dir=exp/ali/$1 source=$alignments jobs
  rm -rf "$dir"
  if [[ $alignments == speechseg ]]; then
    jobs=$(python3 -m steps.split "data/$1" "$dir/split" "$nj")
    $train_cmd JOB=1:"$jobs" "$dir/log/align.JOB.log" \
      speechseg align exp/audio "$dir/split/JOB" -o "$dir/parts/JOB.ctm" --phones-output "$dir/parts/JOB.phones.ctm"
    cat "$dir"/parts/*[0-9].ctm >"$dir/$1.ctm"
    cat "$dir"/parts/*.phones.ctm >"$dir/$1.phones.ctm"
    source=$dir
  fi
  python3 -m steps.label_words "data/$1" "$source" "$ends" "$dir"
}

# over_set SET DIR COMMAND...: runs `COMMAND PART FLAGS` on each of --nj parts of a set; JOB is the part's number.
over_set() {
  local set=$1 dir=$2 jobs flags
  rm -rf "$dir"
  jobs=$(python3 -m steps.split "exp/ali/$set/bare.ctm" "exp/split/$set" "$nj")
  read -rd '' -a flags < <(evidence "$set") || true
  $decode_cmd JOB=1:"$jobs" "$dir/log/JOB.log" "${@:3}" "exp/split/$set/JOB.ctm" "${flags[@]}"
}

prosody() {
  local set
  for set in $(every_set); do
    once "$set" over_set "$set" "exp/prosody/$set" speechseg features -o "exp/prosody/$set/JOB.tsv.gz"
  done
}

train() {
  local method
  for method in $methods; do
    [[ $method == bundled ]] || once "$method" train_method "$method"
  done
}

train_method() {
  local method=$1 flags part
  read -rd '' -a flags < <(evidence train) || true
  [[ ! -f exp/ali/dev/phones.ctm ]] || flags+=(--dev-phones exp/ali/dev/phones.ctm)
  # These two learn nothing from the audio, and measuring it takes longer than training them.
  [[ ! $method =~ ^(pause|helm)$ ]] || flags=()
  # Times that were spread over utterances would give the utterances' ends away.
  [[ $alignments != segments ]] || flags=(--without "pause,pitch,duration,energy,turns")
  for part in helm boosting; do
    [[ $method != hybrid || " ${methods%%hybrid*}" != *" $part "* ]] || flags+=(--part "exp/$part/model")
  done
  if [[ $method == "$topic_system" && -f data/train/topics.tsv ]]; then
    flags+=(--topics data/train/topics.tsv)
    [[ ! -f data/dev/topics.tsv ]] || flags+=(--topics data/dev/topics.tsv)
  fi
  rm -rf "exp/$method"
  $train_cmd "exp/$method/log/train.log" speechseg train exp/ali/train/marked.ctm --dev exp/ali/dev/marked.ctm \
    --method "$method" --language "$language" "${flags[@]}" -o "exp/$method/model"
}

model_flag() {
  [[ $1 == bundled ]] || echo "--model=exp/$1/model"
}

decode() {
  local method set
  for method in $methods; do
    for set in $test_sets; do
      once "$method.$set" decode_set "$method" "$set"
    done
  done
  for set in $topic_sets; do
    once "$topic_system.$set" decode_set "$topic_system" "$set"
  done
}

decode_set() {
  local dir=exp/$1/decode_$2 model
  model=$(model_flag "$1")
  over_set "$2" "$dir" speechseg segment ${model:+"$model"} --no-topics -o "$dir/parts/JOB.jsonl"
  cat "$dir"/parts/*.jsonl >"$dir/sentences.jsonl"
  rm -r "$dir/parts"
}

topics() {
  local set
  once clean-up rm -rf exp/topics
  for set in $topic_sets; do
    [[ -f data/$set/topics.tsv ]] || continue
    once "$set" python3 -m steps.select_topics \
      "data/$set/topics.tsv" "exp/$topic_system/decode_$set/sentences.jsonl" "exp/topics/$set"
    find_topics "$set" "exp/topics/$set/sentences.jsonl" "exp/topics/$set/counts" "$(model_flag "$topic_system")"
  done
}

# find_topics SET INPUT COUNTS [FLAG]: each method with the true counts, and the first also without them.
find_topics() {
  local method first=${topic_methods%% *}
  for method in $topic_methods; do
    once "$1.$method" topic_job "exp/topics/$1/given" "$method" "$2" ${4:+"$4"} --num-topics "$3"
  done
  [[ -z $first ]] || once "$1.$first.chosen" topic_job "exp/topics/$1/chosen" "$first" "$2" ${4:+"$4"}
}

# A set is one job, because the Bayesian methods estimate their prior from all of its recordings.
topic_job() {
  local dir=$1 method=$2 audio=()
  [[ $method != speech ]] || read -rd '' -a audio < <(evidence) || true
  $decode_cmd JOB=1:1 "$dir/log/$method.JOB.log" \
    speechseg topics "${@:3}" "${audio[@]}" --topic-method "$method" -o "$dir/$method.jsonl"
}

score() {
  local set method
  rm -rf exp/scores
  for set in $test_sets; do
    for method in $methods; do
      score_sentences "$set" "$method" "exp/$method/decode_$set/sentences.jsonl"
    done
    [[ $own_marks == false ]] || score_sentences "$set" own-marks "data/$set/ctm"
  done
  for set in $topic_sets; do
    score_topics "$set" "data/$set/topics.tsv" words
  done
  write_results "methods=$methods" "topic system=$topic_system" "word times=${alignments##*/}" \
    "audio=$([[ $(evidence) ]] && echo used || echo none)"
}

score_sentences() {
  $decode_cmd "exp/scores/log/$1.$2.log" \
    speechseg score sentences "data/$1/text" "$3" --ends "$ends" -o "exp/scores/sentences/$1/$2.json"
}

# score_topics SET REFERENCE UNIT
score_topics() {
  local found name
  for found in exp/topics/"$1"/{given,chosen}/*.jsonl; do
    [[ -f $found ]] || continue
    name=${found#exp/topics/}
    $decode_cmd "exp/scores/log/${name//\//.}.log" \
      speechseg score topics "$2" "$found" --unit "$3" -o "exp/scores/topics/${name%.jsonl}.json"
  done
}

write_results() {
  python3 -m steps.results conf/about.md exp/scores RESULTS.md "$@"
  cat RESULTS.md
}

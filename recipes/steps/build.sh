# shellcheck shell=bash
# Stages made of outputs, each of which is rebuilt only when its own settings or inputs have changed.
# Source this after utils/stages.sh. It reads $stage, $stop_stage and $force.

declare -A checked=()
stage_title=

# fingerprint PATH...: changes when a file below them does.
fingerprint() {
  python3 -S ../steps/fingerprint.py "$@"
}

# build_stage NUMBER FUNCTION: calls FUNCTION, which calls `build` for each of its outputs.
build_stage() {
  (($1 >= ${stage:-0} && $1 <= ${stop_stage:-100})) || return 0
  stage_title="stage $1 ($2)"
  "$2"
  [[ -z $stage_title ]] || log "$stage_title is already done; --force true repeats it"
}

# is_there PATH: whether it is a file, or a folder with something in it.
is_there() {
  [[ -f $1 || (-d $1 && -n $(ls "$1")) ]]
}

# build OUTPUT KEY COMMAND...: runs the command, unless OUTPUT is there and came from the same command and KEY.
# The key is stored only after success, so a killed run resumes at the output that it was making.
build() {
  local output=$1 key="$2 ${*:3}" marker=${stage_markers:?}/keys/${1//\//%}
  [[ -z ${checked[$output]:-} ]] || return 0
  checked[$output]=1
  if [[ ${force:-false} == false && -f $marker && $(<"$marker") == "$key" ]] && is_there "$output"; then
    return 0
  fi
  [[ -z $stage_title ]] || log "$stage_title"
  stage_title=
  log "  $output"
  rm -f "$marker"
  "${@:3}"
  mkdir -p "${marker%/*}"
  printf '%s\n' "$key" >"$marker"
}

# shellcheck shell=bash
# Numbered stages that remember having finished. Source this in a script that runs under `set -e`.
# It reads $stage, $stop_stage and $force. Markers are written only after success, so a killed run resumes.

stage_markers=exp/.stages

log() {
  echo "$(date +%T) $*" >&2
}

# run_stage NUMBER FUNCTION [SETTING...]: calls FUNCTION with the settings, unless it has finished with these same
# ones. Whenever a stage runs, all later stages are out of date.
run_stage() {
  local number=$1 marker later
  shift
  ((number >= ${stage:-0} && number <= ${stop_stage:-100})) || return 0
  marker=$stage_markers/$number
  if [[ ${force:-false} == true || ! -f $marker/settings || $(<"$marker/settings") != "$*" ]]; then
    rm -rf "$marker"
  elif [[ -f $marker/done ]]; then
    log "stage $number ($1) is already done; --force true repeats it"
    return 0
  fi
  for later in "$stage_markers"/[0-9]*; do
    [[ ! -d $later ]] || ((${later##*/} <= number)) || rm -rf "$later"
  done
  mkdir -p "$marker"
  printf '%s\n' "$*" >"$marker/settings"
  log "stage $number ($1)"
  current_stage=$marker
  "$@"
  touch "$marker/done"
}

# once NAME COMMAND...: a part of the current stage that need not be repeated when the stage resumes.
once() {
  local finished=$current_stage/$1.done
  [[ ! -f $finished ]] || return 0
  log "  $1"
  "${@:2}"
  touch "$finished"
}

# shellcheck shell=bash
# Source this after giving each option's variable its default. As in Kaldi, `--stop-stage 3` sets $stop_stage,
# `--config FILE` sets several at once, and `--help` prints $help_message. Other arguments stay in "$@".

usage_error() {
  echo "$0: $1" >&2
  exit 2
}

# A run.sh changes to its own folder first, so paths that the user typed are relative to the one before.
caller_dir=${OLDPWD:-$PWD}

# make_absolute VARIABLE...: resolves the paths that these variables hold, which must exist unless empty.
make_absolute() {
  local _name _path
  for _name; do
    _path=${!_name}
    [[ -z $_path || $_path == /* ]] || _path=$caller_dir/$_path
    [[ -z $_path || -e $_path ]] || usage_error "${!_name}: no such file or folder"
    printf -v "$_name" %s "$_path"
  done
}

# require VARIABLE...: these options have no default.
require() {
  local _name
  for _name; do
    [[ -n ${!_name} ]] || usage_error "--${_name//_/-} is needed; see --help"
  done
}

_variable_for() {
  _variable=${1#--}
  _variable=${_variable//-/_}
  [[ $1 =~ ^--[a-z][a-z0-9_-]*$ && -n ${!_variable+set} ]] || usage_error "unknown option $1; see --help"
}

_options=()
while [[ ${1:-} == -* ]]; do
  case $1 in
    -h | --help) echo "${help_message:-See the head of $0.}" && exit 0 ;;
    --*=*) _options+=("${1%%=*}" "${1#*=}") && shift ;;
    *)
      [[ $1 == --config ]] || _variable_for "$1"
      (($# > 1)) || usage_error "$1 needs a value"
      _options+=("$1" "$2") && shift 2
      ;;
  esac
done

# Files are read first, so that the command line overrides them wherever it names them.
for ((_at = 0; _at < ${#_options[@]}; _at += 2)); do
  if [[ ${_options[_at]} == --config ]]; then
    _config=${_options[_at + 1]}
    make_absolute _config
    # shellcheck source=/dev/null
    . "$_config"
  fi
done

for ((_at = 0; _at < ${#_options[@]}; _at += 2)); do
  _flag=${_options[_at]} _value=${_options[_at + 1]}
  [[ $_flag != --config ]] || continue
  _variable_for "$_flag"
  if [[ ${!_variable} =~ ^(true|false)$ && ! $_value =~ ^(true|false)$ ]]; then
    usage_error "$_flag takes true or false, not \"$_value\""
  fi
  if [[ $_variable =~ ^(stage|stop_stage|nj)$ && ! $_value =~ ^(0|[1-9][0-9]*)$ ]]; then
    usage_error "$_flag takes a whole number, not \"$_value\""
  fi
  [[ $_variable != nj || $_value != 0 ]] || usage_error "--nj must be at least 1"
  printf -v "$_variable" %s "$_value"
done
((${stage:-0} <= ${stop_stage:-100})) || usage_error "--stage is after --stop-stage"

# shellcheck shell=bash
# A system is a name in --methods with its options. A table of options reads "NAME: FLAGS; NAME: FLAGS".

# options_of TABLE NAME: prints the flags that the table gives that system.
options_of() {
  local entry name flags
  while read -r entry; do
    read -r name <<<"${entry%%:*}"
    read -r flags <<<"${entry#*:}"
    [[ $name != "$2" ]] || printf '%s ' "$flags"
  done <<<"${1//;/$'\n'}"
}

# check_options VARIABLE: its words become parts of commands, and a misspelt name would silently do nothing.
check_options() {
  local entry name flag=--${1//_/-} known=" ${methods:?} ${default_options:-} ${train_options:-} "
  while read -r entry; do
    [[ -n $entry ]] || continue
    [[ $entry =~ ^([a-zA-Z0-9_-]+)\ *:[a-zA-Z0-9_.,:=/+\ -]*$ ]] ||
      usage_error "$flag takes \"NAME: FLAGS; NAME: FLAGS\", in plain words, not \"$entry\""
    name=${BASH_REMATCH[1]}
    [[ " $methods " == *" $name "* || $known =~ --part[\ =]${name}[[:space:]\;] ]] ||
      usage_error "$flag names $name, which is neither in --methods nor a part"
  done <<<"${!1//;/$'\n'}"
}

# train_options_of NAME: the user's flags go after the defaults, or replace them if they choose the method or parts.
train_options_of() {
  local own flags
  own=$(options_of "${train_options:-}" "$1")
  flags=$own
  [[ $own =~ --(method|part)[\ =] ]] || flags=$(options_of "${default_options:-}" "$1")$own
  [[ $flags =~ --method[\ =] ]] || flags="--method $1 $flags"
  flags=${flags//--method=/--method } flags=${flags//--part=/--part }
  echo "${flags% }"
}

# link_inputs FOLDER ARRAY: replaces each word that names a file of the user's by a link to it in FOLDER.
# The link has a plain name, which the full path may not.
link_inputs() {
  local -n words=$2
  local at path
  rm -rf "$1"
  for at in "${!words[@]}"; do
    path=${words[at]}
    [[ $path == */* || $path == *.* ]] || continue
    [[ $path == /* ]] || path=${caller_dir:?}/$path
    [[ -e $path ]] || continue
    mkdir -p "$1/$at"
    words[at]=$1/$at/$(basename "$path")
    ln -s "$path" "${words[at]}"
  done
}

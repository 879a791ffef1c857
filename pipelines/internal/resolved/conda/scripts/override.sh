# shellcheck shell=sh disable=SC2154
# Takes the versions off the project's specs of overridden packages, which leaves the choice to the pins. Every client
# refuses a spec that conflicts with a pin.

IFS= read -r fl_overridden <"$FAULTLINE_HOLD/conda/overridden"
fl_newline='
'
fl_copies=''

# free_spec SPEC sets fl_spec to its channel and name, and fails unless that package is overridden.
free_spec() {
  fl_spec=${1##*::}
  fl_package=${fl_spec%%[ =<>!~[]*}
  [ -n "$fl_package" ] && [ "$fl_package" != "$fl_spec" ] || return 1
  fl_spec=${1%"$fl_spec"}$fl_package
  case " $fl_overridden " in *" $fl_package "*) ;; *) return 1 ;; esac
}

# free_lines prints a list of specs, or an environment's YAML. What is below `- pip:` is not conda's.
free_lines() {
  fl_pip=''
  while IFS= read -r fl_line || [ -n "$fl_line" ]; do
    fl_indent=${fl_line%%[! -]*}
    fl_item=${fl_line#"$fl_indent"}
    fl_comment=${fl_item#"${fl_item%%#*}"}
    fl_item=${fl_item%%#*}
    case $fl_indent in *-*) [ "${#fl_indent}" -gt "${#fl_pip}" ] || fl_pip='' ;; esac
    case $fl_item in pip:*) fl_pip=$fl_indent ;; esac
    if [ -z "$fl_pip" ] && free_spec "${fl_item#[\"\']}"; then
      fl_line=$fl_indent$fl_spec${fl_comment:+ $fl_comment}
    fi
    printf '%s\n' "$fl_line"
  done
}

# free_file FILE puts a changed copy in the file's place in fl_argument. The copy lies beside the file, since that may
# name others by a relative path.
free_file() {
  case $1 in /dev/*) return ;; esac
  [ -f "$1" ] || return
  fl_text=$(free_lines <"$1")
  [ "$fl_text" != "$(cat "$1")" ] || return
  fl_copy=${1%"${1##*/}"}.faultline-$$-${1##*/}
  { printf '%s\n' "$fl_text" >"$fl_copy"; } 2>/dev/null || return
  fl_copies=$fl_copies$fl_copy$fl_newline
  fl_argument=${fl_argument%"$1"}$fl_copy
}

# override_argument changes fl_argument. fl_option is the option whose value it is, if any.
override_argument() {
  [ -n "$fl_overridden" ] || return
  if [ -n "$fl_option" ]; then
    fl_value=$fl_argument
  else
    split_option "$fl_argument"
  fi
  if [ -z "$fl_option" ]; then
    if free_spec "$fl_argument"; then fl_argument=$fl_spec; fi
  elif [ -n "$fl_value" ]; then
    [ "$fl_option" != --file ] || free_file "$fl_value"
    fl_option=''
  fi
}

remove_copies() {
  printf %s "$fl_copies" | while IFS= read -r fl_copy; do rm -f "$fl_copy"; done
}

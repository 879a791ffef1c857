# shellcheck shell=sh disable=SC2034,SC2154
# Reads the arguments of a git command.

# read_arguments VALUED ARGUMENT... sets the variables below. VALUED names the options that take the next word.
#
#   options        a list, each as -q, -b=main or --depth=1
#   operands       a list of the other words, of which `first` and `second` are two
#   first_place    the number of the first among the arguments
#   paths          a list of the words after --
read_arguments() {
  valued=" $1 "
  shift
  options=''
  operands=''
  paths=''
  first=''
  second=''
  place=0
  next_is=word
  for word; do
    place=$((place + 1))
    case $next_is:$word in
      value:*)
        options=$options=$word
        next_is=word
        ;;
      path:*) paths=$paths$newline$word ;;
      *:--) next_is=path ;;
      *:--*) add_option "$word" ;;
      *:-?*) add_short_options "${word#-}" ;;
      *) add_operand "$word" ;;
    esac
  done
}

add_option() {
  options=$options$newline$1
  case $valued in *" $1 "*) next_is=value ;; esac
}

# add_short_options LETTERS reads words such as -qb and -bmain.
add_short_options() {
  letters=$1
  while [ -n "$letters" ] && [ "$next_is" = word ]; do
    add_option "-${letters%"${letters#?}"}"
    letters=${letters#?}
  done
  if [ -n "$letters" ]; then
    options=$options=$letters
    next_is=word
  fi
}

add_operand() {
  if [ -z "$operands" ]; then
    first=$1
    first_place=$place
  elif [ -z "$second" ]; then
    second=$1
  fi
  operands=$operands$newline$1
}

# take_paths_as_operands is for a command in which -- only ends the options.
take_paths_as_operands() {
  for word in $paths; do add_operand "$word"; done
  paths=''
}

# has_option NAME... reports whether the command has one of the options, and sets `value`.
has_option() {
  value=''
  for option in $options; do
    for spelling; do
      case $option in
        "$spelling") return 0 ;;
        "$spelling"=*)
          value=${option#*=}
          return 0
          ;;
      esac
    done
  done
  return 1
}

# options_among NAME... prints those of the command's options that have one of the names.
options_among() {
  for option in $options; do
    for spelling; do
      case $option in
        "$spelling" | --*) [ "${option%%=*}" != "$spelling" ] || printf '%s\n' "$option" ;;
        "$spelling"=*) printf '%s\n' "$spelling${option#*=}" ;;
      esac
    done
  done
}

# run_with REVISION ARGUMENT... runs the script's command with another first operand.
run_with() {
  replacement=$1
  shift
  place=0
  for word; do
    shift
    place=$((place + 1))
    [ "$place" != "$first_place" ] || word=$replacement
    set -- "$@" "$word"
  done
  run "$@"
}

# shellcheck shell=sh disable=SC2034,SC2154
# Reads a client's command line, in "$@", into variables. Short options may be run together, as in -yqn NAME.

fl_command='' fl_prefix='' fl_name='' fl_root='' fl_yaml='' fl_channel='' fl_dry=false fl_quiet=false

# split_option ARGUMENT sets fl_option to the long name of one that matters here, and fl_value to its attached value.
split_option() {
  fl_option='' fl_value=''
  case $1 in
    --*=*) fl_option=${1%%=*} fl_value=${1#*=} ;;
    --*) fl_option=$1 ;;
    -*)
      fl_letters=${1#"${1%%[!yqvd-]*}"}
      fl_value=${fl_letters#?}
      fl_value=${fl_value#=}
      case $fl_letters in
        p*) fl_option=--prefix ;;
        n*) fl_option=--name ;;
        r*) fl_option=--root-prefix ;;
        c*) fl_option=--channel ;;
        f*) fl_option=--file ;;
      esac
      ;;
  esac
  case $fl_option in
    --prefix | --name | --root-prefix | --channel | --file | --rc-file | --log-level | --shell) ;;
    *) fl_option='' ;;
  esac
}

take_value() {
  case $fl_option in
    --prefix) fl_prefix=$1 ;;
    --name) fl_name=$1 ;;
    --root-prefix) fl_root=$1 ;;
    --channel) fl_channel=$1 ;;
    --file) case $1 in *.yml | *.yaml) fl_yaml=$1 ;; esac ;;
  esac
  fl_option=''
}

# yaml_value KEY prints a top-level value of the environment's file.
yaml_value() {
  sed -n "s/^$1: *[\"']*\\([^\"'#]*[^\"'#[:space:]]\\).*/\\1/p" "$fl_yaml" 2>/dev/null
}

fl_option=''
for fl_argument; do
  if [ -n "$fl_option" ]; then
    take_value "$fl_argument"
    continue
  fi
  case $fl_argument in
    --dry-run | --download-only | --help | -h | -d) fl_dry=true ;;
    --quiet | -q* | -[yv]q*) fl_quiet=true ;;
  esac
  case $fl_argument:$fl_command in
    -*)
      split_option "$fl_argument"
      [ -z "$fl_value" ] || take_value "$fl_value"
      ;;
    *:) fl_command=$fl_argument ;;
    *:*' '*) ;;
    *:env | *:shell | *:shell.*) fl_command="$fl_command $fl_argument" ;;
  esac
done

fl_default_yaml=''
case ${fl_client##*/}:$fl_command:$fl_yaml in conda:env\ *:)
  [ ! -f environment.yml ] || fl_yaml=environment.yml fl_default_yaml=environment.yml
  ;;
esac
if [ -z "$fl_prefix$fl_name" ] && [ -n "$fl_yaml" ]; then
  fl_name=$(yaml_value name)
  [ -n "$fl_name" ] || fl_prefix=$(yaml_value prefix)
fi
# Mamba takes a path in place of a name.
case $fl_name in */*) fl_prefix=$fl_name ;; esac

# shellcheck shell=sh disable=SC2154,SC1091,SC2034
# Runs curl or wget. If that downloads one archive of a revision, it goes on to after-download.sh.

case $* in
  */archive/* | */get/* | *tar.gz/* | *zip/* | */tarball/* | */zipball/*) ;;
  *) exec "$fl_real" "$@" ;;
esac

fl_url=
fl_urls=0
fl_output=- # empty if the tool chooses the name
fl_folder=
fl_short_with_value=AbcCdDeEFHKmoPQrtTuUwxXyYz
if [ "$fl_tool" = wget ]; then
  fl_output=
  fl_short_with_value=aABDeiIlnoOPQRtTUwX
fi

# fl_take OPTION VALUE
fl_take() {
  case $fl_tool:$1 in
    curl:-o | curl:--output | wget:-O | wget:--output-document) fl_output=$2 ;;
    curl:--output-dir | wget:-P | wget:--directory-prefix) fl_folder=$2 ;;
    curl:--url)
      fl_url=$2
      fl_urls=$((fl_urls + 1))
      ;;
  esac
}

# fl_take_letters reads a group such as fsSLo, whose last option may have its value in the next argument.
fl_take_letters() {
  fl_letters=$1
  while [ -n "$fl_letters" ]; do
    fl_letter=${fl_letters%"${fl_letters#?}"}
    fl_letters=${fl_letters#?}
    [ "$fl_tool:$fl_letter" != curl:O ] || fl_output=
    case $fl_short_with_value in *"$fl_letter"*)
      if [ -n "$fl_letters" ]; then fl_take "-$fl_letter" "$fl_letters"; else fl_option=-$fl_letter; fi
      return
      ;;
    esac
  done
}

fl_option= # that waits for its value
for fl_argument; do
  if [ -n "$fl_option" ]; then
    fl_take "$fl_option" "$fl_argument"
    fl_option=
    continue
  fi
  case $fl_argument in
    --output | --output-dir | --output-document | --directory-prefix | --url | --proxy | --referer | --header) fl_option=$fl_argument ;;
    --remote-name | --remote-name-all) fl_output= ;;
    --*=*) fl_take "${fl_argument%%=*}" "${fl_argument#*=}" ;;
    --*) ;;
    -*) fl_take_letters "${fl_argument#-}" ;;
    *://*)
      fl_url=$fl_argument
      fl_urls=$((fl_urls + 1))
      ;;
  esac
done
if [ "$fl_urls" != 1 ] || ! (. "$fl_scripts/url.sh" && parse_url "$fl_url") || ! scratch=$(mktemp -d 2>/dev/null); then
  exec "$fl_real" "$@"
fi
trap 'rm -rf "$scratch"' EXIT

case $fl_output in
  - | /dev/stdout) "$fl_real" "$@" >"$scratch/output" ;;
  *) : >"$scratch/started" && "$fl_real" "$@" ;;
esac
fl_status=$?
[ "$fl_status" != 0 ] || . "$fl_scripts/after-download.sh"
[ ! -f "$scratch/output" ] || cat "$scratch/output" || exit
exit "$fl_status"

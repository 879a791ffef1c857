# shellcheck shell=sh
# Notes the packages in a prefix, and keeps its nightly builds. Usage: note.sh PREFIX [only], where "only" keeps none.
#
# A note has these lines, where a STEM is NAME-VERSION-BUILD:
#
#   has STEM
#   specs ["python=3.11", "pytest"]
#   depends STEM SPEC
#   constrains STEM SPEC
#   from STEM CHANNEL

here=${0%/*}
[ -n "$1" ] && CDPATH='' cd "$1/conda-meta" || exit
export LC_ALL=C
only=${2-}
set -- *.json
[ -f "$1" ] || exit

without_credentials() {
  sed -e 's|://[^/ ]*@|://|g' -e 's|\(https*://[^ ]*\)/t/[^/ ]*/|\1/|g' -e 's|\(https*://[^ ?]*\)?[^ ]*|\1|g'
}

# lists prints the requirements. A record's keys are sorted, so they come before its long list of files.
lists() {
  for key in depends constrains; do
    grep -H -m1 -B1000 '^ *"files":' -- "$@" |
      sed -n "/\"$key\": \\[\$/,/ \\],*\$/s/^\\([^ ]*\\)\\.json-  *\"\\(.*\\)\",*\$/$key \\1 \\2/p"
  done
}

# channels prints each package's stem and channel. For a kept build, that is the channel that it once came from.
channels() {
  grep -H '^ *"url": "' -- "$@" | without_credentials |
    sed -n 's|^\([^ ]*\)\.json: *"url": "\(.*\)/[^/]*/[^/]*$|\1 \2|p' | while read -r stem channel; do
    case $channel in file:*/kept/conda/*)
      channel=''
      read -r channel <"$FAULTLINE_KEPT/conda/$stem/channel"
      ;;
    esac
    printf 'from %s %s\n' "$stem" "$channel"
  done
}

is_nightly() {
  version=${1%-*}
  case $2 in
    */conda-forge) return 1 ;; # it drops nothing
    *nightly* | */label/*dev*) return 0 ;;
  esac
  case ${version##*-} in *dev* | *nightly* | *[0-9.]a[0-9]*) ;; *) return 1 ;; esac
}

mkdir -p "$FAULTLINE_SEEN/conda" && note=$(mktemp "$FAULTLINE_SEEN/conda/prefix.XXXXXXXX") || exit
chmod 644 "$note"
{
  for record; do echo "has ${record%.json}"; done
  sed -n -e 's/^# update specs:/specs/p' -e 's/^# install specs:/specs/p' -e 's/^# create specs:/specs/p' history | without_credentials
  lists "$@"
  channels "$@"
} >"$note"

[ -z "$only" ] || exit 0
grep '^from ' "$note" | while read -r _ stem channel; do
  if is_nightly "$stem" "$channel"; then sh "$here/keep-nightly.sh" "$stem" "$channel"; fi
done

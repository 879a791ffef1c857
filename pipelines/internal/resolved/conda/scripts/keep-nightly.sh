# shellcheck shell=sh
# Keeps a build as a channel of its own, so that a hold can be offered that build and no other.
# Usage: keep-nightly.sh STEM CHANNEL, in a prefix's conda-meta.

stem=$1
field() { sed -n "s/^ \\{1,4\\}\"$1\": \"\\(.*\\)\",*\$/\\1/p" "$stem.json"; }
keep() { sh "$FAULTLINE_MANAGERS/keep.sh" "$1" "conda/$stem/$2"; }

subdir=$(field subdir)
unpacked=$(field extracted_package_dir)
file=$(field fn)
case $file in
  "$stem.conda") section=packages.conda ;;
  "$stem.tar.bz2") section=packages ;;
  *) exit ;;
esac
[ -f "$unpacked/info/repodata_record.json" ] || exit
keep "${unpacked%/*}/$file" "$subdir/$file" || exit

work=$(mktemp -d) || exit
trap 'rm -rf "$work"' EXIT
{
  printf '{"info": {"subdir": "%s"}, "%s": {"%s":\n' "$subdir" "$section" "$file"
  # The channel's own record has its patched requirements. Its URLs may have a token, and would lead back to it.
  sed -e 's/"url": *"[^"]*"/"_url": ""/' -e 's/"channel": *"[^"]*"/"_channel": ""/' "$unpacked/info/repodata_record.json"
  echo '}}'
} >"$work/index"
echo '{"packages": {}}' >"$work/empty"
printf '%s\n' "$2" >"$work/channel"

keep "$work/channel" channel
keep "$work/index" "$subdir/repodata.json"
[ "$subdir" = noarch ] || keep "$work/empty" noarch/repodata.json # every channel must have one

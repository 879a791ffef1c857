# shellcheck shell=sh disable=SC2016,SC3013
# Notes the packages that were unpacked since a file was written. Usage: added.sh FILE

started=$1
set --
for list in /var/lib/dpkg/info/*.list; do
  name=${list##*/}
  [ "$started" -nt "$list" ] || set -- "$@" "${name%.list}"
done
[ "$#" != 0 ] && mkdir -p "$FAULTLINE_SEEN/dpkg" || exit

dpkg-query -W -f '${db:Status-Status}\t${Package}\t${Version}\t${Pre-Depends}, ${Depends}, ${Recommends}\n' -- "$@" \
  >"$FAULTLINE_SEEN/dpkg/packages"
# Apt marks what it installed only because something else needs it.
sed -n -e '/^Package: /h' -e '/^Auto-Installed: 1/{g;s/^Package: //p;}' /var/lib/apt/extended_states >"$FAULTLINE_SEEN/dpkg/automatic"

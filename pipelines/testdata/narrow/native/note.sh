# shellcheck shell=sh
echo "$1" >>"$RAN"
test ! -e "$BROKEN"

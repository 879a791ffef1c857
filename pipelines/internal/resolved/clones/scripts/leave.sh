# shellcheck shell=sh disable=SC2154
# A script may hide that git has failed, but a step that did not get a held commit must not pass.

if [ -d "$FAULTLINE_SEEN/clones" ]; then
  FAULTLINE_PRIVATE=$fl_tree/private sh "$FAULTLINE_MANAGERS/clones/look-again.sh" >/dev/null 2>&1
  for fl_file in "$FAULTLINE_SEEN"/clones/failed.*; do
    [ -f "$fl_file" ] || break
    cat "$fl_file"
    [ "$fl_status" != 0 ] || fl_status=1
  done
fi

# shellcheck shell=sh disable=SC2154,SC3013

# CMake may have downloaded out of its stand-in's sight: under make, or when it was not started through PATH.
fl_top=$fl_tree/$fl_dir
for fl_file in "${FAULTLINE_SEEN%/*}"/*/archives/builds "$fl_top"/CMakeCache.txt "$fl_top"/*/CMakeCache.txt "$fl_top"/*/*/CMakeCache.txt; do
  [ -f "$fl_file" ] || continue
  case $fl_file in */CMakeCache.txt) [ ! "$fl_tree/started" -nt "$fl_file" ] || continue ;; esac
  FAULTLINE_PRIVATE=$fl_tree/private sh "$FAULTLINE_MANAGERS/archives/note-builds.sh" --all >/dev/null 2>&1
  break
done

# A script may hide that a download has failed, but a step that did not get a held commit must not pass.
for fl_file in "$FAULTLINE_SEEN"/archives/failed.*; do
  [ -f "$fl_file" ] || break
  cat "$fl_file"
  [ "$fl_status" != 0 ] || fl_status=1
done

# A held archive that outlasts the cell, as in a script's own cache, would pass for the original in a later run.
if [ "$fl_last" = true ] || [ "$fl_status" != 0 ]; then
  for fl_list in "${FAULTLINE_SEEN%/*}"/*/archives/replaced; do
    [ -f "$fl_list" ] || continue
    while read -r fl_sum fl_size fl_file; do
      [ "$(cksum <"$fl_file")" != "$fl_sum $fl_size" ] || rm -f "$fl_file"
    done <"$fl_list" 2>/dev/null
  done
fi

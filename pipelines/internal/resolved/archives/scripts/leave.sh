# shellcheck shell=sh disable=SC2154
# Notes what CMake downloaded out of its stand-in's sight: under make, or when it was not started through PATH.

fl_top=$fl_tree/$fl_dir
for fl_file in "${FAULTLINE_SEEN%/*}"/*/archives/builds "$fl_top"/CMakeCache.txt "$fl_top"/*/CMakeCache.txt "$fl_top"/*/*/CMakeCache.txt; do
  [ -f "$fl_file" ] || continue
  FAULTLINE_PRIVATE=$fl_tree/private sh "$FAULTLINE_MANAGERS/archives/note-builds.sh" --all >/dev/null 2>&1
  break
done

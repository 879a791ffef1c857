#!/bin/sh
# shellcheck disable=SC2317,SC2329 # in_batches calls them
# Bounds the nightly builds that are kept, when a cell ends. Some images have no find, xargs or awk.
# Usage: tidy-kept.sh STATUS LIST..., with the cell's exit code and the lists of the files that it used.
#
# Files go in the order of their modification times:
#
#   2000    cells have only failed with it
#   2001    no cell that uses it has ended. For a day it neither counts nor goes, since its cell may yet pass
#   later   when a cell last passed with it

undecided=978307200 # 2001
cd "$FAULTLINE_KEPT" || exit
status=$1
shift

# describe prints a line for each file: when it was modified, when it was last touched, its blocks of 512 bytes, its path.
if stat -c %Y . >/dev/null 2>&1; then
  describe() { stat -c '%Y %Z %b %n' "$@"; }
else
  describe() { stat -f '%m %c %b %N' "$@"; } # macOS
fi

# in_batches runs a command on the files that standard input names, with few processes and no overlong command line.
in_batches() {
  command=$1
  set --
  while IFS= read -r file; do
    [ ! -f "$file" ] || set -- "$@" "./${file#./}"
    if [ $# -ge 200 ]; then
      "$command" "$@"
      set --
    fi
  done
  [ $# = 0 ] || "$command" "$@"
}

mark_passed() { touch -c "$@"; }
mark_failed() { TZ=UTC0 touch -c -t 200001010000 "$@"; }

only_undecided() {
  while read -r modified _ _ file; do
    [ "$modified" != "$undecided" ] || printf '%s\n' "$file"
  done
}

if [ "$status" = 0 ]; then
  cat "$@" | in_batches mark_passed
else
  cat "$@" | in_batches describe | only_undecided | in_batches mark_failed
fi

excess=$(($(du -sk . | cut -f1) * 2 - ${FAULTLINE_KEEP_MB:-4096} * 2048)) # in blocks
[ "$excess" -gt 0 ] || exit 0

# rank gives the time 0 to the files of cells that still run, so that they come first.
rank() {
  yesterday=$(($(date +%s) - 24 * 60 * 60))
  while read -r modified touched blocks file; do
    case $file in ./partial.*) modified=$undecided ;; esac
    if [ "$modified" = "$undecided" ] && [ "$touched" -gt "$yesterday" ]; then
      modified=0
    fi
    printf '%s\n' "$modified $touched $blocks $file"
  done
}

du -a . | cut -f2- | in_batches describe | rank | sort -k1,1n -k2,2n | while read -r modified _ blocks file; do
  [ "$excess" -gt 0 ] || break
  excess=$((excess - blocks))
  if [ "$modified" != 0 ]; then
    rm -f "$file"
    rmdir -p "${file%/*}" 2>/dev/null
  fi
done
exit 0

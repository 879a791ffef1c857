#!/bin/sh
# Bounds the nightly builds that are kept. Those with which a cell passed most recently are the last to go.
# Usage: tidy-kept.sh STATUS LIST..., with the cell's exit code and the lists of the files that it used.

cd "$FAULTLINE_KEPT" || exit
status=$1
shift
if [ "$status" = 0 ]; then
  cat "$@" | while IFS= read -r file; do touch -c "./$file"; done
fi

limit=$((${FAULTLINE_KEEP_MB:-4096} * 1024))
[ "$(du -sk . | cut -f1)" -gt "$limit" ] || exit 0
total=0
# Some images have no find. Every file is listed, since none lacks a line that matches nothing.
grep -rL -m0 '' . | tr '\n' '\0' | xargs -0 ls -td | while IFS= read -r file; do
  total=$((total + $(du -k "$file" | cut -f1)))
  [ "$total" -le "$limit" ] || rm -f "$file"
done

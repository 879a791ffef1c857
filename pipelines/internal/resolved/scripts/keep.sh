#!/bin/sh
# Keeps a nightly build, which its registry may soon drop, and notes that this cell uses it.
# Usage: keep.sh FILE PATH, where PATH is below FAULTLINE_KEPT.

kept=$FAULTLINE_KEPT/$2
if [ ! -f "$kept" ]; then
  mkdir -p "${kept%/*}" || exit
  # Other cells may be reading the folder, or keeping the same file.
  partial=$(mktemp "$FAULTLINE_KEPT/partial.XXXXXXXX") || exit
  # A file's time says when a cell last passed with it, and none has yet.
  if ! { cp "$1" "$partial" && chmod 644 "$partial" && touch -t 200001010000 "$partial" && mv -f "$partial" "$kept"; }; then
    rm -f "$partial"
    exit 1
  fi
fi
mkdir -p "$FAULTLINE_SEEN" && printf '%s\n' "$2" >>"$FAULTLINE_SEEN/kept"

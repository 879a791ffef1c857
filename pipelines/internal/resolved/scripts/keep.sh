#!/bin/sh
# Keeps a nightly build, which its registry may soon drop, and notes that this cell uses it.
# Usage: keep.sh FILE PATH, where PATH is below FAULTLINE_KEPT.

case /$2/ in */../*) exit 1 ;; esac
kept=$FAULTLINE_KEPT/$2
if [ ! -f "$kept" ]; then
  # A file that is over the limit by itself would only push all the others out.
  bytes=$(wc -c <"$1") || exit
  [ $((bytes / 1024)) -lt $((${FAULTLINE_KEEP_MB:-4096} * 1024)) ] || exit
  # Other cells may be reading the folder, or keeping the same file.
  mkdir -p "$FAULTLINE_KEPT" || exit
  partial=$(mktemp "$FAULTLINE_KEPT/partial.XXXXXXXX") || exit
  # tidy-kept.sh says what this time means.
  if ! { cp "$1" "$partial" && chmod 644 "$partial" && TZ=UTC0 touch -t 200101010000 "$partial" &&
    mkdir -p "${kept%/*}" && mv -f "$partial" "$kept"; }; then
    rm -f "$partial"
    exit 1
  fi
fi
mkdir -p "$FAULTLINE_SEEN" && printf '%s\n' "$2" >>"$FAULTLINE_SEEN/kept"

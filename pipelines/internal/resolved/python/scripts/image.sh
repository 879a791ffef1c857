#!/bin/sh
# Lists the metadata folders of each Python on PATH. Their names have all that is needed.

IFS=:
for bin in $PATH "${HOME-}/.local/bin"; do
  for info in "$bin"/../lib*/python*/*-packages/*-info; do
    # What came from a folder or a URL is in no registry.
    if [ -e "$info" ] && [ ! -e "$info/direct_url.json" ]; then
      [ -d "$FAULTLINE_SEEN/python" ] || mkdir -p "$FAULTLINE_SEEN/python"
      printf '%s\n' "${info##*/}" >>"$FAULTLINE_SEEN/python/image"
    fi
  done
done

#!/bin/sh
# Corrects the note of each clone that a command has moved unseen.
# shellcheck disable=SC1091,SC2034,SC2154

# The step's git may have come with a toolchain.
IFS= read -r program <"$FAULTLINE_SEEN/clones/program" || exit
set -- "$FAULTLINE_SEEN"/clones/clone.*
. "$FAULTLINE_MANAGERS/clones/lib/all.sh"

for file; do
  look_up "$file" folder: || continue
  export GIT_DIR="$found"
  if open_repository && find_note && [ "$note" = "$file" ]; then note_unseen_move; fi
done

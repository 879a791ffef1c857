# shellcheck shell=sh
# A clone outside the step's tree may outlive its cell, as on the host or in a cache.

# fl_is_from_another_cell GIT_DIR reports whether the clone's last note is none of this cell's.
fl_is_from_another_cell() {
  [ -f "$1/faultline/note" ] && IFS= read -r fl_note <"$1/faultline/note" && [ ! -f "${FAULTLINE_SEEN%/*}/$fl_note" ]
}

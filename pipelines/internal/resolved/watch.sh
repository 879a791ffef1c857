# shellcheck shell=sh disable=SC2154
# Sets the variables that the package managers' scripts read. The fl_ variables and leave_managers are set above.

export FAULTLINE_MANAGERS="$fl_hostconfig/managers" FAULTLINE_SEEN="$fl_tree/$fl_notes" FAULTLINE_KEPT="$fl_cache/kept"
unset FAULTLINE_HOLD FAULTLINE_REFRESH FAULTLINE_SOURCE
[ ! -d "$fl_io/hold" ] || export FAULTLINE_HOLD="$fl_io/hold"
[ "$fl_refresh" = false ] || export FAULTLINE_REFRESH=1

note_packages() {
  leave_managers
  # On the host, each step's tree has another path.
  [ ! -d "$FAULTLINE_SEEN" ] || printf '%s' "$fl_tree" >"$FAULTLINE_SEEN/tree"
  [ "$fl_last" = true ] || [ "$fl_status" != 0 ] || return 0
  for fl_list in "${FAULTLINE_SEEN%/*}"/*/kept; do
    [ -f "$fl_list" ] || return 0
  done
  sh "$FAULTLINE_MANAGERS/tidy-kept.sh" "$fl_status" "${FAULTLINE_SEEN%/*}"/*/kept >/dev/null 2>&1
}

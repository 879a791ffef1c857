# shellcheck shell=sh disable=SC2154,SC3013
# Notes what the script installed or upgraded. Some shells compare whole seconds, so a file of the same age counts.

fl_database=${DPKG_ADMINDIR:-/var/lib/dpkg}
if [ -f "$fl_database/status" ] && [ ! "$fl_tree/started" -nt "$fl_database/status" ]; then
  sh "$FAULTLINE_MANAGERS/dpkg/added.sh" "$fl_database" "$fl_tree/started" >/dev/null 2>&1
fi

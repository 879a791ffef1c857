# shellcheck shell=sh disable=SC2154,SC3013
# Notes what the script installed or upgraded. Some shells compare whole seconds, so a file of the same age counts.

if [ -f /var/lib/dpkg/status ] && [ ! "$fl_tree/started" -nt /var/lib/dpkg/status ]; then
  sh "$FAULTLINE_MANAGERS/dpkg/added.sh" "$fl_tree/started" >/dev/null 2>&1
fi

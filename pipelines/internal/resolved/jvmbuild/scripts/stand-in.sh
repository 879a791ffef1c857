#!/bin/sh
# Stands in front of the program of the same name, and gives it the arguments that launch.sh adds.

fl_bin=${0%/*}
fl_real=$(PATH=${PATH##*"$fl_bin:"} && command -v "${0##*/}")
if [ -z "$fl_real" ] || [ "$fl_real" = "$0" ]; then
  echo "${0##*/}: command not found" >&2
  exit 127
fi
# shellcheck disable=SC1091
[ -z "${FAULTLINE_MANAGERS-}" ] || . "$fl_bin/../launch.sh"
exec "$fl_real" "$@"

# shellcheck shell=sh disable=SC2034,SC2030,SC2031
# Begins each stand-in: finds the program that it stands before, and becomes that if it is not in a step.

fl_tool=${0##*/}
fl_bin=${0%/*}
fl_scripts=$fl_bin/../..
fl_real=$(PATH=${PATH##*"$fl_bin:"} && command -v "$fl_tool")
if [ -z "$fl_real" ] || [ "$fl_real" = "$0" ]; then
  echo "$fl_tool: command not found" >&2
  exit 127
fi
# A version manager's shim would find the stand-in again. Any other cmake keeps it, for the builds that it starts.
case $fl_real in */shims/* | */curl | */wget)
  case $PATH in *"$fl_bin:"*) PATH=${PATH%%"$fl_bin:"*}${PATH#*"$fl_bin:"} ;; esac
  ;;
esac
[ -n "${FAULTLINE_SEEN-}" ] || exec "$fl_real" "$@"

#!/bin/sh
# Stands in front of pytest and python, and puts the plugin back on a PYTHONPATH that the script replaced.

bin=${0%/*}
site=${bin%/*}/pytest/site
case :${PYTHONPATH-}: in
  *":$site:"*) ;;
  *) export PYTHONPATH="${PYTHONPATH:+$PYTHONPATH:}$site" ;;
esac
real=$(PATH=${PATH##*"$bin:"} && command -v "${0##*/}")
[ "$real" != "$0" ] || exit 127
exec "$real" "$@"

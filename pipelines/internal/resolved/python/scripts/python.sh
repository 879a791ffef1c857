#!/bin/sh
# Stands in front of python and pip, and puts the hook back on a PYTHONPATH that the script replaced.

if [ -n "${FAULTLINE_MANAGERS-}" ]; then
  fl_site=$FAULTLINE_MANAGERS/python/site
  case ${PYTHONPATH-}: in
    "$fl_site:"* | "$fl_site/.:"*) ;;
    *) export PYTHONPATH="$fl_site${PYTHONPATH:+:$PYTHONPATH}" ;;
  esac
fi

# The real program may be a version manager's shim, which would find this one again.
fl_bin=${0%/*}
while :; do
  case :$PATH: in *":$fl_bin:"*) ;; *) break ;; esac
  PATH=:$PATH:
  PATH=${PATH%%":$fl_bin:"*}:${PATH#*":$fl_bin:"}
  PATH=${PATH#:}
  PATH=${PATH%:}
done
exec "${0##*/}" "$@"

#!/bin/sh
# Stands in front of python and pip, and puts the hook back on a PYTHONPATH that the script replaced.

if [ -n "${FAULTLINE_MANAGERS-}" ]; then
  site=$FAULTLINE_MANAGERS/python/site
  case ${PYTHONPATH-}: in
    "$site:"* | "$site/.:"*) ;;
    *) export PYTHONPATH="$site${PYTHONPATH:+:$PYTHONPATH}" ;;
  esac
fi

# The real program may be a version manager's shim, which would find this one again.
bin=${0%/*}
while :; do
  case :$PATH: in *":$bin:"*) ;; *) break ;; esac
  PATH=:$PATH:
  PATH=${PATH%%":$bin:"*}:${PATH#*":$bin:"}
  PATH=${PATH#:}
  PATH=${PATH%:}
done
exec "${0##*/}" "$@"

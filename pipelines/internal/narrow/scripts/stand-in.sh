#!/bin/sh
# Starts every script that stands in front of a program. It sets $real to that program, and $narrow to this step's
# folder of filters. The user's script may have changed any variable, so both come from $0.

bin=${0%/*}
# shellcheck disable=SC2034 # for the rest of the script
narrow=${bin%/*}
real=$(PATH=${PATH##*"$bin:"} && command -v "${0##*/}")
if [ -z "$real" ] || [ "$real" = "$0" ]; then
  echo "${0##*/}: command not found" >&2
  exit 127
fi


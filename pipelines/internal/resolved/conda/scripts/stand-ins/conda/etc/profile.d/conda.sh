# shellcheck shell=sh
# Scripts look for this file by way of `which conda`.
eval "$("$FAULTLINE_MANAGERS/conda/stand-ins/conda/bin/conda" shell.posix hook | sed '/^conda activate /d')"

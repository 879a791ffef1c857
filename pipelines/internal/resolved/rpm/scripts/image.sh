# shellcheck shell=sh
# Notes the image's packages, without their requirements.

exec sh "${0%/*}/note.sh"

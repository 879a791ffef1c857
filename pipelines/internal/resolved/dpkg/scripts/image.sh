# shellcheck shell=sh disable=SC2016
# Notes the image's packages, without their requirements.

command -v dpkg-query >/dev/null && mkdir -p "$FAULTLINE_SEEN/dpkg" || exit 0
dpkg-query -W -f '${db:Status-Status}\t${Package}\t${Version}\t\n' >"$FAULTLINE_SEEN/dpkg/packages"

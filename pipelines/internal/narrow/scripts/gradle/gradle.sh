# shellcheck shell=sh disable=SC2154
# Stands in front of gradle.

[ -z "${FAULTLINE_NARROW-}" ] || set -- --init-script "$narrow/gradle/init.gradle" "$@"
exec "$real" "$@"

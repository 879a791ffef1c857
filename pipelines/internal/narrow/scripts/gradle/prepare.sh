# shellcheck shell=sh disable=SC2154
# Gradle gets an init script on its command line. It would find one in its home by itself, but that is the user's.

stand_in gradle "$fl_runner/gradle.sh"

project_files gradlew | while IFS= read -r fl_wrapper; do
  # shellcheck disable=SC2016 # the wrapper expands them
  edit "$fl_wrapper" '1a\
[ -z "${FAULTLINE_NARROW-}" ] || set -- --init-script "$FAULTLINE_NARROW/gradle/init.gradle" "$@"
'
done

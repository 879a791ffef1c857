# shellcheck shell=sh
# Puts launch.sh in the way of gradle and gradlew.

if command -v gradle >/dev/null; then export PATH="$FAULTLINE_MANAGERS/gradle/bin:$PATH"; fi

# Looking through the whole tree takes a process, so there must be some sign of a wrapper.
fl_wanted=false
for fl_file in "${FAULTLINE_SOURCE:-.}"/gradlew ./*/gradlew ../gradlew "${FAULTLINE_PRIVATE%/*}"/work/gradlew "${FAULTLINE_PRIVATE%/*}"/src/*/gradlew; do
  [ ! -f "$fl_file" ] || fl_wanted=true
done
for fl_file; do :; done # the last argument is the step's script
if [ "$#" -gt 1 ] && [ -f "$fl_file" ]; then
  while IFS= read -r fl_line; do
    case $fl_line in *gradlew*) fl_wanted=true ;; esac
  done <"$fl_file"
fi
[ "$fl_wanted" = false ] || sh "$FAULTLINE_MANAGERS/gradle/hook-launchers.sh" gradle gradlew >/dev/null 2>&1

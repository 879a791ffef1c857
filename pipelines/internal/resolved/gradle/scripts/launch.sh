# shellcheck shell=sh
# Adds the init scripts to Gradle's arguments, unless a launcher that called this one has.

case $* in
  *"$FAULTLINE_MANAGERS/gradle/see.gradle"*) ;;
  *)
    if [ -f "${FAULTLINE_HOLD-}/gradle/holds" ]; then
      set -- --init-script "$FAULTLINE_MANAGERS/gradle/hold.gradle" "$@"
    fi
    set -- --init-script "$FAULTLINE_MANAGERS/gradle/see.gradle" "$@"
    # publishToMavenLocal then installs a commit for this cell alone.
    case ${FAULTLINE_SOURCE-} in */sources/maven_*) set -- "-Dmaven.repo.local=$FAULTLINE_PRIVATE/built/maven" "$@" ;; esac
    ;;
esac

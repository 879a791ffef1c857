# shellcheck shell=sh
# The stand-in for mvn reads this, with Maven's arguments in "$@". It does what MAVEN_OPTS alone cannot.

# The script may have replaced MAVEN_OPTS.
case ${MAVEN_OPTS-} in
  *"$FAULTLINE_MAVEN_OPTS"*) ;;
  *) export MAVEN_OPTS="$FAULTLINE_MAVEN_OPTS ${MAVEN_OPTS-}" ;;
esac

# The names of ScalaTest's tests have spaces, at which MAVEN_OPTS is split.
case " $* " in
  *" -Dsuites="*) ;;
  *)
    if [ -f "$FAULTLINE_NARROW/maven/suites-with-tests" ]; then
      set -- "-Dsuites=$(cat "$FAULTLINE_NARROW/maven/suites-with-tests")" "$@"
    fi
    ;;
esac

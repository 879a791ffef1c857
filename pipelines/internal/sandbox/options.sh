# shellcheck shell=sh disable=SC2154
# Follows the cell's variables, so that those add to our options and do not replace them. The user's own come last,
# where they win.

if [ -n "$fl_trust$fl_maven_options" ]; then export MAVEN_OPTS="$fl_trust $fl_maven_options ${MAVEN_OPTS-}"; fi
if [ -n "$fl_trust$fl_sbt_options" ]; then export SBT_OPTS="$fl_trust $fl_sbt_options ${SBT_OPTS-}"; fi
if [ -n "$fl_trust" ]; then
  export GRADLE_OPTS="$fl_trust ${GRADLE_OPTS-}" SPARK_SUBMIT_OPTS="$fl_trust ${SPARK_SUBMIT_OPTS-}"
fi
if command -v mvn >/dev/null; then export PATH="$FAULTLINE_HOSTCONFIG/bin:$PATH"; fi

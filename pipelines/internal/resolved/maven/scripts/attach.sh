# shellcheck shell=sh
# Has every Maven that starts from this shell load the agent, and sets fl_agent to its path, or to "" without a JDK.
# Maven gives MAVEN_DEBUG_OPTS to its JVM as it does MAVEN_OPTS, but scripts neither replace it nor pass it on.

fl_agent=$(sh "$FAULTLINE_MANAGERS/maven/compile.sh" agent 2>/dev/null) || fl_agent=

# The option is split at spaces and at "=", so such a path needs a link. Later steps use the same one.
case $fl_agent in *[!A-Za-z0-9_./+@-]*)
  fl_link=$(cat "$fl_agent.link" 2>/dev/null)
  # shellcheck disable=SC3067,SC3013 # every sh has these tests
  if ! { [ -O "${fl_link%/*}" ] && [ "$fl_link" -ef "$fl_agent" ]; }; then
    {
      fl_link=$(mktemp -d /tmp/faultline-XXXXXXXX)/agent.jar && ln -s "$fl_agent" "$fl_link" && echo "$fl_link" >"$fl_agent.link"
    } 2>/dev/null || fl_link=
  fi
  fl_agent=$fl_link
  ;;
esac

[ -z "$fl_agent" ] || export MAVEN_DEBUG_OPTS="-javaagent:$fl_agent ${MAVEN_DEBUG_OPTS-}"

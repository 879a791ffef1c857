# shellcheck shell=sh disable=SC2154,SC1091
# The stand-in for mvn attaches the agent by itself. Nothing stands in front of mvnw, or of a Maven that is called by its
# path, so a step that looks as if it runs Maven gets the agent at once.

# A script that sets MAVEN_OPTS drops these. The stand-in and the agent put them back.
unset FAULTLINE_MAVEN_DEFAULTS
[ -z "$fl_trust$fl_maven_options" ] || export FAULTLINE_MAVEN_DEFAULTS="$fl_trust $fl_maven_options"

# The folder tells later runs of Maven that a commit should have installed its package by now.
case ${FAULTLINE_SOURCE-} in */sources/maven_*) mkdir -p "$FAULTLINE_PRIVATE/built/maven" 2>/dev/null ;; esac

fl_maven=false
for fl_file in pom.xml ./*/pom.xml; do
  [ ! -f "$fl_file" ] || fl_maven=true
done
for fl_file; do :; done # the last argument is the script
if [ "$fl_maven" = false ] && [ -f "$fl_file" ]; then
  while IFS= read -r fl_line; do
    case $fl_line in *mvn*) fl_maven=true ;; esac
  done <"$fl_file"
fi

if [ "$fl_maven" = true ]; then
  . "$FAULTLINE_MANAGERS/maven/attach.sh"
  # A wrapper from before 3.1 starts the JVM itself, and with MAVEN_OPTS alone.
  for fl_file in ./mvnw ./*/mvnw ../mvnw ${FAULTLINE_SOURCE:+"$FAULTLINE_SOURCE/mvnw"}; do
    if [ -n "$fl_agent" ] && [ -f "$fl_file" ] && grep -qs MavenWrapperMain "$fl_file" && ! grep -qs MAVEN_DEBUG_OPTS "$fl_file"; then
      export MAVEN_OPTS="-javaagent:$fl_agent ${MAVEN_OPTS-}"
      break
    fi
  done
fi

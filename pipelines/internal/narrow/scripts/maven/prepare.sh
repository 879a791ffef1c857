# shellcheck shell=sh disable=SC2154
# Maven's plugins get their filters as system properties in MAVEN_OPTS. That reaches mvnw too, and the same property
# on the user's command line or in a plugin's configuration wins.

# What the POMs say to the test plugins, as words.
fl_poms=$(project_files pom.xml | while IFS= read -r fl_pom; do cat "$fl_pom"; done | awk -f "$fl_runner/poms.awk")
poms_say() {
  case $fl_poms in *"$1"*) return 0 ;; esac
  return 1
}

# -Dtest can name methods, but it replaces the includes and excludes of every execution. Where those share the classes
# out, it would run a test in an execution that is not set up for it. An excludesFile only adds to them.
if poms_say suite-file || { poms_say selects && poms_say executions; }; then
  fl_options="-Dsurefire.excludesFile=$fl_runner/excludes -Dfailsafe.excludesFile=$fl_runner/excludes"
  is_plain "$fl_runner" || fl_options= # MAVEN_OPTS cannot carry the path
elif poms_say selects; then
  fl_options="-Dtest=$(cat "$fl_runner/all")"
else
  fl_options="-Dtest=$(cat "$fl_runner/unit") -Dit.test=$(cat "$fl_runner/integration")"
fi
case $fl_options in
  -Dtest=*) ! poms_say needs-named-tests || fl_options= ;;
  *) ! poms_say needs-tests || fl_options= ;;
esac

# ScalaTest adds -Dsuites to the user's own choice of suites, where it should take from it.
fl_choice='-D *(suites|tests|wildcardSuites|membersOnlySuites)='
if poms_say chooses-suites || { echo "${MAVEN_OPTS-} ${MAVEN_ARGS-}"; cat "$fl_script" .mvn/*.config 2>/dev/null; } | grep -qE -- "$fl_choice"; then
  rm "$fl_runner/suites-with-tests"
else
  fl_options="$fl_options -Dsuites=$(cat "$fl_runner/suites")"
fi

# A module without the tests must pass, and so must a check of coverage.
fl_options="$fl_options -DfailIfNoTests=false -Djacoco.haltOnFailure=false"
for fl_plugin in surefire failsafe it; do
  fl_options="$fl_options -D$fl_plugin.failIfNoSpecifiedTests=false"
done
# Without a report, only the log can show that a test ran: have it name each one, even under --quiet.
for fl_plugin in surefire failsafe; do
  fl_options="$fl_options -D$fl_plugin.reportFormat=plain -Dorg.slf4j.simpleLogger.log.org.apache.maven.plugin.$fl_plugin=info"
done

export FAULTLINE_MAVEN_OPTS="$fl_options"
export MAVEN_OPTS="$fl_options ${MAVEN_OPTS-}"

# shellcheck shell=sh
# Adds faultline.sbt to sbt's arguments, unless a launcher that called this one has.

# By default Coursier settles for the newest version in a range that it already has, whatever the repository lists.
[ -z "${FAULTLINE_REFRESH-}" ] || export COURSIER_TTL=0s COURSIER_MODE="${COURSIER_MODE:-update-changing}"
# publishM2 then installs a commit for this cell alone.
case ${FAULTLINE_SOURCE-} in */sources/maven_*) set -- "-Dmaven.repo.local=$FAULTLINE_PRIVATE/built/maven" "$@" ;; esac

# The plugins are written for sbt 1.3 and later 1.x. A client would send the command to a server that is running.
fl_unfit='^[^#]*sbt[.-]version[ =:]+(0\.|1\.[0-2]\.|[2-9])|(^| )--?(jvm-)?client( |$)|/sbt/faultline\.sbt'
fl_options="$* ${SBT_OPTS-} ${JAVA_OPTS-}"
[ "${SBT_NATIVE_CLIENT-}" != true ] || fl_options=--client
if ! printf '%s\n' "$fl_options" | grep -qsE "$fl_unfit" - project/build.properties "${0%/*}/project/build.properties" .sbtopts .jvmopts; then
  case $FAULTLINE_MANAGERS in
    *[\"\\]*) ;; # sbt would read these as part of the quoting
    *) set -- "$@" "early(addPluginSbtFile=\"$FAULTLINE_MANAGERS/sbt/faultline.sbt\")" ;; # the --option fails on a space
  esac
fi

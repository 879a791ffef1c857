#!/bin/sh
# Prints the path of the jar that is made of one of the folders beside this script. It is compiled once for each JDK and
# each Maven. Usage: compile.sh FOLDER [JAR...], with the jars that it is compiled against.

name=$1
sources=${0%/*}/$name
shift
[ -n "${FAULTLINE_CACHE-}" ] || exit
javac=${JAVA_HOME-}/bin/javac
[ -x "$javac" ] || javac=$(command -v javac) || exit

class_path=$sources
core=/dev/null
for jar; do
  class_path=$class_path:$jar
  case ${jar##*/} in maven-core*) core=$jar ;; esac
done
key=$(cat "$0" "$sources"/*.java "$javac" "$core" | cksum) || exit
folder=$FAULTLINE_CACHE/maven-extension
compiled=$folder/$name-${key%%[!0-9]*}.jar

if [ ! -f "$compiled" ]; then
  mkdir -p "$folder" || exit
  # Other cells may be compiling too. Each works in a folder of its own, and the jar appears whole.
  work=$(mktemp -d "$folder/partial.XXXXXXXX") || exit
  trap 'rm -rf "$work"' EXIT
  mkdir -p "$work/classes/META-INF/sisu"
  set -- -J-XX:TieredStopAtLevel=1 -proc:none -cp "$class_path" -d "$work/classes" "$sources"/*.java
  # JDK 8 has no --release.
  "$javac" --release 8 "$@" >&2 || "$javac" -source 8 -target 8 "$@" >&2 || exit

  if [ "$name" = agent ]; then
    echo 'Premain-Class: faultline.agent.Agent' >"$work/manifest"
  else
    : >"$work/manifest"
    # Maven finds components through this index.
    grep -l '^@Named' "$sources"/*.java | sed 's|.*/\(.*\)\.java|faultline.\1|' >"$work/classes/META-INF/sisu/javax.inject.Named"
  fi
  PATH=${javac%/*}:$PATH jar cfm "$work/jar" "$work/manifest" -C "$work/classes" . >&2 || exit
  chmod 644 "$work/jar"
  [ -f "$compiled" ] || mv -f "$work/jar" "$compiled" || exit
fi
printf '%s\n' "$compiled"

# shellcheck shell=sh
# Puts launch.sh in the way of sbt, and of a launcher script in the project, such as Spark's build/sbt.

if command -v sbt >/dev/null; then export PATH="$FAULTLINE_MANAGERS/sbt/bin:$PATH"; fi

# Looking through the whole tree takes a process, so there must be some sign of a launcher.
for fl_file in sbt sbtx ./*/sbt ../sbt "${FAULTLINE_SOURCE:-.}"/build/sbt \
  "${FAULTLINE_PRIVATE%/*}"/work/build/sbt "${FAULTLINE_PRIVATE%/*}"/src/*/build/sbt; do
  if [ -f "$fl_file" ]; then
    # Another script of that name may do anything with its arguments. It ends up at the stand-in.
    sh "$FAULTLINE_MANAGERS/sbt/hook-launchers.sh" sbt-launch sbt sbtx >/dev/null 2>&1
    break
  fi
done

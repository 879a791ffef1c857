# shellcheck shell=sh disable=SC2154
# sbt reads every .sbt file in a build's top folder, so each build in the project's copy gets one more.

project_files build.sbt | while IFS= read -r fl_file; do
  fl_build=${fl_file%/*}
  # Modules inherit the settings, and each file takes seconds to compile.
  [ -d "$fl_build/project" ] || [ ! -f "${fl_build%/*}/build.sbt" ] || continue
  # The file is written for sbt 1.
  grep -qsE '^ *sbt\.version *[=:] *[02-9]' "$fl_build/project/build.properties" && continue
  cp "$fl_runner/narrow.sbt" "$fl_build/faultline-narrow.sbt"
done

# shellcheck shell=sh disable=SC2154
# No variable gives CTest a filter, so a script stands in front of it.

stand_in ctest "$fl_runner/ctest.sh"

# `make test` and `ninja test` call CTest by its path. The new path goes into sed's and their syntax as it is.
if [ -x "$FAULTLINE_NARROW/bin/ctest" ] && is_plain "$FAULTLINE_NARROW"; then
  project_files CMakeCache.txt | while IFS= read -r fl_cache; do
    fl_ctest=$(sed -n 's/^CMAKE_CTEST_COMMAND:INTERNAL=//p' "$fl_cache")
    for fl_file in "${fl_cache%/*}/Makefile" "${fl_cache%/*}/build.ninja"; do
      if [ -f "$fl_file" ] && is_plain "$fl_ctest"; then
        edit "$fl_file" "s|\\([[:space:]]\\)$fl_ctest|\\1$FAULTLINE_NARROW/bin/ctest|"
      fi
    done
  done
fi

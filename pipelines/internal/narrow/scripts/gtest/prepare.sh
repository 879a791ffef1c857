# shellcheck shell=sh disable=SC2154
# Every gtest program reads GTEST_FILTER, and its own --gtest_filter wins.

# A name such as unit.math may be that of a CTest test which runs a whole gtest program. Filtered, that program would
# run nothing and pass. So each name must be shown to be gtest's.
are_gtest_cases() {
  while IFS= read -r fl_definition; do
    LC_ALL=C grep -rqsE -D skip -e "$fl_definition" "$fl_top" ${CONDA_PREFIX:+"$CONDA_PREFIX/bin"} || return 1
  done <"$fl_runner/definitions"
}

# A filter has one list of tests to run, and one after "-" of tests to leave out. Only the second can be kept beside ours.
fl_filter=${GTEST_FILTER-}
fl_filter=${fl_filter#\*}
case $fl_filter in
  "" | -*)
    if are_gtest_cases; then
      GTEST_FILTER=$(cat "$fl_runner/filter")$fl_filter
      export GTEST_FILTER
    fi
    ;;
esac

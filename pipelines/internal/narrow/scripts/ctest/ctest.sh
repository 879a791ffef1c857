# shellcheck shell=sh disable=SC2154
# Stands in front of ctest. It lists the tests that the user's options choose, and adds a -R for ours among them.
# The last -R wins, and CTest adds the fixtures that those tests need.

# A ctest that a test starts is part of that test.
[ -n "${FAULTLINE_NARROW-}" ] || exec "$real" "$@"

for arg; do
  case $arg in
    # These build or submit, which a listing must not do.
    -S* | -D* | -M* | --script* | --dashboard* | --test-model* | --build-and-test) exec "$real" "$@" ;;
    # A -R would change what these choose.
    -I* | -U* | --tests-information* | --union* | --rerun-failed | --) exec "$real" "$@" ;;
  esac
done

listed=$("$real" "$@" -N 2>/dev/null </dev/null | LC_ALL=C sed -n 's/^ *Test *#[0-9]*: //p')
matching() { printf '%s\n' "$listed" | LC_ALL=C grep -xE "$@"; }

# A name that CTest lacks may be of a case inside any of its tests. Then all of them run, each narrowed by its own runner.
while IFS= read -r pattern; do
  matching -q -e "$pattern" || exec "$real" "$@"
done <"$narrow/ctest/patterns"

# CMake's expressions allow only a few groups, so each name has its own anchors.
# shellcheck disable=SC2016 # a $ for sed
chosen=$(matching -f "$narrow/ctest/patterns" | LC_ALL=C sed 's/[][\\.*+?^$()|]/\\&/g; s/.*/^&$/' | tr '\n' '|')

# The tests are CTest's own, so each must run whole.
unset FAULTLINE_NARROW FAULTLINE_TESTS
exec "$real" "$@" -R "${chosen%|}"

# shellcheck shell=sh
# Prepares every test runner to run only some tests, and then runs a command.
# Usage: start.sh TOP COMMAND... SCRIPT, where TOP is the top folder of the project's copy.

export FAULTLINE_NARROW="${0%/*}"
fl_top=$1
shift
# shellcheck disable=SC2034 # for the runners
for fl_script; do :; done

if [ -f "$FAULTLINE_NARROW/tests" ]; then
  FAULTLINE_TESTS=$(cat "$FAULTLINE_NARROW/tests")
  export FAULTLINE_TESTS
fi

# project_files NAME prints the files of that name in the project. Some images have no find.
project_files() {
  if command -v find >/dev/null; then
    find "$fl_top" -name "$1" -type f
  else
    grep -rl --include="$1" '' "$fl_top"
  fi 2>/dev/null
}

# stand_in PROGRAM SCRIPT puts a script in front of a program, if there is one.
stand_in() {
  command -v "$1" >/dev/null || return 0
  mkdir -p "$FAULTLINE_NARROW/bin"
  cat "$FAULTLINE_NARROW/stand-in.sh" "$2" >"$FAULTLINE_NARROW/bin/$1"
  chmod +x "$FAULTLINE_NARROW/bin/$1"
}

# edit FILE SED-SCRIPT changes a file of the project's copy, and keeps its mode. sed -i differs between systems.
edit() {
  LC_ALL=C sed "$2" "$1" >"$FAULTLINE_NARROW/edited" && cat "$FAULTLINE_NARROW/edited" >"$1"
}

# is_plain PATH tells whether a path needs no quoting in any tool.
is_plain() {
  case $1 in "" | *[!A-Za-z0-9_./-]*) return 1 ;; esac
}

for fl_prepare in "$FAULTLINE_NARROW"/*/prepare.sh; do
  # shellcheck disable=SC2034 # for the runner
  fl_runner=${fl_prepare%/*}
  # shellcheck disable=SC1090
  . "$fl_prepare"
done
[ ! -d "$FAULTLINE_NARROW/bin" ] || PATH=$FAULTLINE_NARROW/bin:$PATH
exec "$@"

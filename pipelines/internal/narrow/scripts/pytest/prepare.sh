# shellcheck shell=sh disable=SC2154
# pytest finds the plugin by its entry point, in any environment. If the script drops the path, all tests run,
# whereas a plugin that PYTEST_PLUGINS names would then be an error.

export PYTHONPATH="${PYTHONPATH:+$PYTHONPATH:}$fl_runner/site"

if grep -q 'PYTHONPATH=' "$fl_script"; then
  for fl_program in pytest python python3; do
    stand_in "$fl_program" "$fl_runner/python.sh"
  done
fi

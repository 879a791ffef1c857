#!/bin/sh
# Runs uv with the holds, and notes what it installed. Usage: uv.sh UV ARGUMENT...

fl_uv=$1
shift
# uv ranks a conda prefix above the project's .venv, and would install into the toolchain that all cells and nights share.
# It passes over the prefix that this variable names.
if [ -e "${CONDA_PREFIX-}/.faultline-ready" ] && [ -d .venv ]; then export _CONDA_ROOT="$CONDA_PREFIX"; fi

case " $* " in
  *" install "* | *" sync "* | *" compile "* | *" lock "* | *" export "* | *" add "* | *" remove "* | *" run "* | *" venv "* | *" build "*) ;;
  *) exec "$fl_uv" "$@" ;;
esac

# uv_main.py prints the lines that run uv. It does not run uv itself, since Python and its shims change the environment.
# Any Python will do, and the system's starts sooner than a shim.
for fl_python in /usr/bin/python3 python3 uv; do
  [ "$fl_python" != uv ] || fl_python=$("$fl_uv" python find --no-project 2>/dev/null) || break
  if fl_plan=$("$fl_python" -I -S "${0%/*}/site/uv_main.py" plan "$fl_uv" "$@" 2>/dev/null </dev/null); then
    eval "$fl_plan"
    break
  fi
done
exec "$fl_uv" "$@"

#!/bin/sh
# Runs uv with the holds, and notes what it installed. Usage: uv.sh UV ARGUMENT...

uv=$1
shift
case " $* " in
  *" install "* | *" sync "* | *" compile "* | *" lock "* | *" export "* | *" add "* | *" remove "* | *" run "* | *" venv "* | *" build "*) ;;
  *) exec "$uv" "$@" ;;
esac

# uv_main.py prints the lines that run uv. It does not run uv itself, since Python and its shims change the environment.
for python in /usr/bin/python3 python3 uv; do
  [ "$python" != uv ] || python=$("$uv" python find --no-project 2>/dev/null) || break
  if plan=$("$python" -I -S "${0%/*}/site/uv_main.py" plan "$uv" "$@" 2>/dev/null </dev/null); then
    eval "$plan"
  fi
done
exec "$uv" "$@"

# shellcheck shell=sh disable=SC2154
# Stands in front of pytest and python, and puts the plugin back on a PYTHONPATH that the script replaced.

case :${PYTHONPATH-}: in
  *":$narrow/pytest/site:"*) ;;
  *) export PYTHONPATH="${PYTHONPATH:+$PYTHONPATH:}$narrow/pytest/site" ;;
esac
exec "$real" "$@"

# shellcheck shell=sh disable=SC2154
# Runs one script with the shell in "$@", and leaves its status in out/. The fl_ variables and note_packages
# are set above.

fl_prefix=${fl_toolchain:+$fl_cache/conda/envs/$fl_toolchain}
if [ -n "$fl_prefix" ] && [ ! -f "$fl_prefix/.faultline-ready" ]; then
  echo "the toolchain $fl_prefix is no longer installed" >&2
  exit 1
fi
[ -z "$fl_prefix" ] || : >"$fl_prefix/.faultline-ready" # its time says when it was last used

enter() (
  export fl_tree fl_io fl_cache fl_hostconfig fl_dir fl_prefix fl_caches fl_container
  # Packages' activation scripts are written for bash.
  if [ -n "$fl_prefix" ] && command -v bash >/dev/null; then exec bash "$fl_io/enter" "$@"; fi
  # shellcheck disable=SC1091
  . "$fl_io/enter"
)

record() {
  fl_n=0
  while [ "$fl_when" = "$1" ] && [ "$fl_n" -lt "$fl_records" ]; do
    enter sh "$fl_io/record$fl_n" >"$fl_io/out/record$fl_n" 2>&1
    fl_n=$((fl_n + 1))
  done
}

# install_commits WHEN runs the scripts that build packages from their source.
install_commits() {
  for fl_install in "$fl_io/install-$1"/*.sh; do
    [ -f "$fl_install" ] || return 0
    read -r fl_source <"${fl_install%.sh}.source"
    (export FAULTLINE_SOURCE="$fl_tree/$fl_source" && enter sh -e "$fl_install") || return 125
  done
}

if [ "$fl_terminal" = true ]; then
  trap : INT
  if command -v bash >/dev/null; then enter bash --norc; else enter sh; fi
  echo $? >"$fl_io/out/status"
  exit 0
fi

exec </dev/null 2>&1
if [ -r /etc/os-release ]; then
  while read -r fl_line; do
    case $fl_line in ID=* | VERSION_ID=*) echo "$fl_line" ;; esac
  done </etc/os-release >"$fl_io/out/os"
fi

# The time-out is enforced from inside, because an engine that kills a step loses its files. The script
# stays in the foreground, where it does not inherit ignored signals.
trap : TERM
{
  trap '' TERM
  sleep "$fl_seconds" && [ ! -s "$fl_io/out/status" ] || exit
  echo timeout >"$fl_io/out/status"
  kill -TERM 0
  sleep 2
  kill -KILL 0
} >/dev/null 2>&1 &

record before
{ true >"$fl_tree/started"; } 2>/dev/null # a report that is older than this is not the script's
[ -s "$fl_io/out/status" ] || { install_commits before && enter "$@" "$fl_io/script" && install_commits after; }
fl_status=$?
if [ ! -s "$fl_io/out/status" ]; then
  note_packages
  record after
  [ "$fl_status" = 0 ] || record after-failure
fi
[ ! -d "$fl_tree/private/seen" ] || : >"$fl_io/out/noted"
times >"$fl_io/out/times"
[ -s "$fl_io/out/status" ] || echo "$fl_status" >"$fl_io/out/status"
exit 0

#!/bin/sh
# Runs one command of git with the holds, and notes what it checked out. Usage: watch.sh GIT ARGUMENT...
# shellcheck disable=SC1091,SC2034,SC2154

program=$1
shift
. "$FAULTLINE_MANAGERS/clones/lib/all.sh"

# git's own options become this process's folder and variables, so that our commands have them too.
flags=''
while :; do
  case ${1-} in
    -C)
      [ -z "$2" ] || CDPATH='' cd -P -- "$2" 2>/dev/null || exec "$program" "$@"
      shift
      ;;
    -c)
      add_config "$2"
      shift
      ;;
    --config-env=*=*)
      setting=${1#*=}
      add_config "${setting%=*}=$(printenv "${setting##*=}")"
      ;;
    --git-dir)
      export GIT_DIR="$2"
      shift
      ;;
    --work-tree)
      export GIT_WORK_TREE="$2"
      shift
      ;;
    --git-dir=*) export GIT_DIR="${1#*=}" ;;
    --work-tree=*) export GIT_WORK_TREE="${1#*=}" ;;
    -*) flags=$flags$newline$1 ;;
    *) break ;;
  esac
  shift
done
command=$1
shift

# run ARGUMENT... runs the script's own command.
run() {
  # shellcheck disable=SC2086
  "$program" $flags "$command" "$@"
}

# is_watched reports whether the command works in a repository that has fetched something, or is about to.
is_watched() {
  open_repository || return
  case $command in fetch | pull | remote | worktree) return 0 ;; esac
  [ -d "$state" ]
}

if [ "$command" = clone ]; then
  watch_clone "$@"
elif is_watched; then
  catch_up
  case $command in
    checkout | switch | reset) watch_checkout "$@" ;;
    fetch) watch_fetch "$@" ;;
    pull) watch_pull "$@" ;;
    remote) watch_remote "$@" ;;
    merge | rebase) watch_merge "$@" ;;
    submodule) watch_submodule "$@" ;;
    worktree) watch_worktree "$@" ;;
    read-tree | restore | sparse-checkout) run "$@" && note_first_files ;;
    *) run "$@" ;;
  esac
else
  run "$@"
fi

# shellcheck shell=sh disable=SC2034,SC2154
# Watches `git fetch`. That checks out nothing, but says what FETCH_HEAD and the refs that it names stand for.

# Those that take a value.
fetch_options='--depth --deepen --shallow-since --shallow-exclude --filter --jobs --upload-pack -o --server-option --refmap --negotiation-tip'

watch_fetch() {
  read_arguments "$fetch_options -j" "$@"
  if [ -f "$state/deepened" ]; then # git refuses to do that twice
    for word; do
      shift
      [ "$word" = --unshallow ] || set -- "$@" "$word"
    done
  fi
  run "$@" || return
  has_option --dry-run || note_fetch
}

watch_remote() {
  read_arguments '-t -m' "$@"
  run "$@" || return
  if [ "$first" = update ] || has_option -f --fetch; then make_state; fi
}

# set_fetch_url sets `url` for a fetch or a pull whose arguments have been read.
set_fetch_url() {
  take_paths_as_operands
  remote=$first
  if [ -z "$remote" ]; then
    set_local_branch
    remote=$(ask config --get "branch.${local_branch#refs/heads/}.remote") || remote=origin
  fi
  set_url "$remote"
}

note_fetch() {
  set_fetch_url
  # shellcheck disable=SC2086
  set -- $operands
  [ $# = 0 ] || shift
  if is_in_uv_cache "$git_dir"; then
    hold_refs "$@"
    return
  fi
  make_state
  for refspec; do
    if read_refspec "$refspec"; then append "$state/fetched" "$ref:$asked:$url"; fi
  done
  read_fetch_head || return 0
  append "$state/fetched" "FETCH_HEAD:$asked:$url"
  [ -n "$asked" ] || append "$state/fetched" "$commit::$url"
  # Only this command has the credentials with which the held commit can be fetched.
  case $first in *://*[@?]*)
    if describe FETCH_HEAD; then decide "$first"; fi
    ;;
  esac
}

# read_refspec SOURCE:DESTINATION sets `ref`, `commit` and `asked`.
read_refspec() {
  case $1 in *'*'*) return 1 ;; *:refs/*) ref=${1#*:} ;; *:?*) ref=refs/heads/${1#*:} ;; *) return 1 ;; esac
  commit=$(ask rev-parse --verify --quiet "$ref^{commit}") || return
  fetched_name=${1%%:*}
  set_asked "${fetched_name#+}"
}

# read_fetch_head sets `commit`, `asked` and `is_for_merge` from a line such as: HASH <tab> <tab> branch 'main' of URL
read_fetch_head() {
  [ -f "$git_dir/FETCH_HEAD" ] && IFS= read -r line <"$git_dir/FETCH_HEAD" || return
  commit=$(ask rev-parse --verify --quiet 'FETCH_HEAD^{commit}') || return
  is_for_merge=true
  case $line in *"${tab}not-for-merge$tab"*) is_for_merge=false ;; esac
  case $line in
    *"' of "*)
      line=${line#*\'}
      set_asked "${line%%\' of *}"
      ;;
    *) asked=HEAD ;;
  esac
}

# hold_refs REFSPEC... moves the branch or tag that uv has fetched. It then makes a checkout for the commit it finds there.
hold_refs() {
  for refspec; do
    read_refspec "$refspec" && [ -n "$asked" ] || continue
    unheld=$commit
    branch=''
    decide "$first"
    [ "$wanted" = "$commit" ] || git update-ref "$ref" "$wanted"
  done
}

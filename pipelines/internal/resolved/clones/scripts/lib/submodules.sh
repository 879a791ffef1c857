# shellcheck shell=sh disable=SC2034,SC2154
# Holds and notes a clone's submodules. git fetches them without the stand-in, so they are looked at afterwards.

are_floating=false # they were asked for their branches, and not for the commits that their parent names
is_recursive=false

watch_submodule() {
  read_arguments '--depth -j --jobs --reference --filter -b --branch --name' "$@"
  run "$@" || return
  recall || return 0
  case $first in
    update)
      if has_option --remote; then are_floating=true; fi
      if has_option --recursive; then is_recursive=true; fi
      # shellcheck disable=SC2086
      watch_submodules ${operands#*update} $paths
      ;;
    add | foreach) watch_submodules ;;
  esac
}

# update_submodules OPTION... lets the submodules follow a work tree that a hold has moved.
update_submodules() {
  said=$(git submodule --quiet update "$@" 2>&1) || fail_to_fetch
}

# watch_submodules [PATH...] settles those that are checked out, and theirs in turn.
watch_submodules() {
  [ -d "$git_dir/modules" ] || return 0
  [ $# != 0 ] || set -- :/
  for gitlink in $(ask -c core.quotePath=false ls-files --stage -- "$@" | grep '^160000 '); do
    [ ! -e "${gitlink#*"$tab"}/.git" ] || (settle_submodule) || exit
  done
}

settle_submodule() {
  parent="parent:$commit:$asked:$url"
  parent_dir=$git_dir
  parent_branch=$branch
  modules_file=$(ask rev-parse --show-toplevel)/.gitmodules
  unset GIT_DIR GIT_WORK_TREE FAULTLINE_GIT_ASKED
  cd "./${gitlink#*"$tab"}" && open_repository && has_files || return 0
  make_state
  append "$state/parent" "$parent"
  describe_submodule || return 0
  settle
  if [ "$commit" != "$moved_from" ]; then
    if $is_recursive; then update_submodules --init --recursive; else update_submodules --recursive; fi
  fi
  $is_recursive || are_floating=false
  watch_submodules
}

describe_submodule() {
  head=$(ask rev-parse --verify --quiet HEAD) || return
  set_base "$head"
  if ! $are_floating && recall && [ "$noted_head" = "$base" ]; then return 0; fi
  commit=$base
  set_url origin
  if $are_floating; then
    set_branch "$(followed_branch)"
    return 0
  fi
  set_branch ''
  case $gitlink in "160000 $base "*) return 0 ;; esac
  # As after `git submodule foreach git pull`.
  if read_fetch_head && $is_for_merge && [ "$commit" = "$base" ]; then
    set_branch "$asked"
  else
    commit=$base
    set_branch ''
  fi
}

# followed_branch prints the branch that `git submodule update --remote` takes.
followed_branch() {
  key=submodule.${git_dir#"$parent_dir/modules/"}.branch
  followed=$(ask config --file "$parent_dir/config" --get "$key" || ask config --file "$modules_file" --get "$key") || followed=HEAD
  [ "$followed" != . ] || followed=$parent_branch
  printf '%s\n' "$followed"
}

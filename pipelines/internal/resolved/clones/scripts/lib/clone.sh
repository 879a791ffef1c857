# shellcheck shell=sh disable=SC2034,SC2154
# Watches `git clone` and `git worktree add`.

# Those that take a value.
clone_options='-b --branch -o --origin -c --config -j --jobs -u --upload-pack --depth --filter --reference --reference-if-able'
clone_options="$clone_options --separate-git-dir --template --shallow-since --shallow-exclude --server-option --bundle-uri"
clone_options="$clone_options --revision --ref-format"

watch_clone() {
  read_arguments "$clone_options" "$@"
  take_paths_as_operands
  trim "$first"
  folder=${second:-${last_part%.bundle}}
  case $folder in /*) ;; *) folder=$PWD/$folder ;; esac
  if [ -e "$folder/.git" ] || has_option --bare --mirror || is_in_uv_cache "$folder"; then
    run "$@"
    return
  fi

  # A hold may change which submodules there are, and the unheld ones may be what is broken.
  submodules_come_later=false
  if [ -s "$holds" ] && has_option --recursive --recurse-submodules && ! has_option -n --no-checkout --no-recurse-submodules; then
    submodules_come_later=true
    for word; do
      shift
      case $word in --recursive | --recurse-submodules | --recurse-submodules=*) ;; *) set -- "$@" "$word" ;; esac
    done
  fi

  is_new_folder=true
  [ ! -d "$folder" ] || is_new_folder=false
  run "$@" || return
  [ -e "$folder/.git" ] || return 0
  (settle_clone)
  status=$?
  # As after any clone that fails, a script may try again in the same place.
  if [ "$status" = 128 ]; then
    (set +f && rm -rf -- "${folder:?}"/* "${folder:?}"/.[!.]* "${folder:?}"/..?*) # some images have no find
    if $is_new_folder; then rmdir "$folder"; fi
  fi
  return "$status"
}

settle_clone() {
  unset GIT_DIR GIT_WORK_TREE
  cd "$folder" && open_repository || return 0
  make_state
  has_option -b --branch --revision
  describe_clone "${FAULTLINE_GIT_ASKED:-${value:-HEAD}}" || return 0
  settle
  are_floating=false
  if has_option --remote-submodules; then are_floating=true; fi
  if $submodules_come_later; then clone_submodules || return 1; fi
  is_recursive=true
  watch_submodules
}

# describe_clone NAME sets the checkout's variables for a new clone of that branch or tag.
describe_clone() {
  commit=$(ask rev-parse --verify --quiet HEAD) || return
  unheld=$commit
  set_url "$(ask remote)"
  set_asked "$1"
  set_local_branch
  branch=${local_branch#refs/heads/}
  branch=${branch:-$asked}
}

# guess_cloned_name prints what a clone was made of, for when its command is not known.
guess_cloned_name() {
  if ! local_branch=$(ask symbolic-ref --short HEAD); then
    ask describe --tags --exact-match || echo HEAD
  elif [ "$(ask symbolic-ref --short refs/remotes/origin/HEAD)" = "origin/$local_branch" ]; then
    echo HEAD
  else
    printf '%s\n' "$local_branch"
  fi
}

# clone_submodules does what --recurse-submodules would have done.
clone_submodules() {
  for option in $(options_among --recursive --recurse-submodules); do
    case $option in *=*) git config --add submodule.active "${option#*=}" ;; *) git config --add submodule.active . ;; esac
  done
  set -- --init --recursive
  if has_option --shallow-submodules; then set -- "$@" --depth=1; fi
  if $are_floating; then set -- "$@" --remote; fi
  # shellcheck disable=SC2046
  git submodule $(options_among -q --quiet) update "$@" $(options_among --jobs)
}

watch_worktree() {
  run "$@" || return
  [ "${1-}" = add ] || return 0
  shift
  read_arguments '-b -B --reason' "$@"
  if [ -n "$second" ] && [ "$second" != HEAD ]; then describe "$second"; else recall; fi || return 0
  [ -n "$url" ] || return 0
  unset GIT_DIR GIT_WORK_TREE
  CDPATH='' cd -- "$first" 2>/dev/null && open_repository || return 0
  settle
}

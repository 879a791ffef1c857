# shellcheck shell=sh disable=SC2034,SC2154
# Watches `git merge`, `git rebase` and `git pull`. With the checkout's own branch they update it, and for a hold that
# may mean going back. Another branch is a second package in the same work tree.

watch_merge() {
  read_arguments '-m --message -F --file -s --strategy -X --strategy-option -x --exec --onto' "$@"
  if ! describe_merged; then
    run "$@"
    return
  fi
  [ "$command" != rebase ] || is_update=true
  decide
  if $is_held && $is_update; then move_from "$old_commit"; fi
  run_for_wanted "$@" || return
  note_merge
}

# describe_merged fails unless the command takes in one commit that was fetched.
describe_merged() {
  [ -z "$second" ] && ! has_option --abort --continue --skip --quit --onto --root || return
  [ -n "$first" ] || first='@{upstream}'
  describe_update "$first" && [ "$kind" != local ]
}

watch_pull() {
  read_arguments "$fetch_options -s --strategy -X --strategy-option" "$@"
  # A clone that came with the image has no past yet.
  if [ ! -d "$state" ] && describe HEAD && [ -n "$url" ]; then remember; fi
  is_held=false
  set_fetch_url
  if may_be_held && fetch_for_pull; then
    case $first in *://*) decide "$first" ;; *) decide ;; esac
  fi
  if $is_held; then
    pull_held || return
  else
    run "$@" || return
    note_fetch
    describe_update FETCH_HEAD || return 0
    wanted=$commit
  fi
  note_merge
}

# fetch_for_pull does the first half of a pull, to learn what it would merge. If that fails, so will the pull.
fetch_for_pull() {
  # shellcheck disable=SC2046,SC2086
  ask fetch --quiet --update-head-ok $(options_among --depth --shallow-since --tags -t --force -f) -- $operands || return
  is_for_merge=false
  note_fetch
  $is_for_merge && describe_update FETCH_HEAD
}

pull_held() {
  if has_option --unshallow && [ -f "$git_dir/shallow" ]; then
    set_source
    fetch_quietly --unshallow -- "$source" || fail_to_fetch
  fi
  if $is_update; then
    move_from "$old_commit"
    if upstream=$(ask rev-parse --symbolic-full-name '@{upstream}'); then ask update-ref "$upstream" "$wanted" "$commit"; fi
  else
    # shellcheck disable=SC2046
    run $(options_among -q --quiet -r --rebase --no-rebase --ff --ff-only --no-ff --no-edit --no-commit --squash --autostash \
      -s --strategy -X --strategy-option --allow-unrelated-histories) . "$wanted" || return
  fi
  if has_option --recurse-submodules && [ "$value" != no ]; then update_submodules --recursive; fi
}

note_merge() {
  commit=$wanted
  if $is_update; then
    note_checkout
  else
    (note_first_files)
    if open_note; then write_note merged; fi
    recall && remember
  fi
  watch_submodules
}

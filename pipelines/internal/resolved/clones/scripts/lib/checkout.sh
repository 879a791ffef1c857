# shellcheck shell=sh disable=SC2034,SC2154
# Watches `git checkout`, `git switch` and `git reset`.

watch_checkout() {
  read_arguments '-b -B -c -C --create --force-create --orphan --conflict --pathspec-from-file' "$@"
  if ! takes_a_commit || ! describe_operand; then
    run "$@" || return
    note_first_files
    # After `git reset --soft`, the files are still those of the checkout.
    if has_option --soft && recall; then remember; fi
    return 0
  fi

  if [ "$kind" = local ] && [ -z "$second$paths" ]; then
    run "$@" || return
    settle
    if [ "$commit" != "$moved_from" ] && has_option --recurse-submodules; then update_submodules --recursive; fi
  else
    decide
    run_for_wanted "$@" || return
    commit=$wanted
    note_checkout
  fi
  watch_submodules
}

# takes_a_commit tells a command that checks out a commit from one that only changes files, a branch or the index.
takes_a_commit() {
  case $first in '' | HEAD | @) return 1 ;; esac
  if [ "$command" = reset ]; then
    has_option --hard --keep --merge
  else
    [ -z "$second$paths" ] || ! has_files
  fi
}

# describe_operand finds the revision as checkout does: a branch comes before a tag, and may be only a remote's so far.
describe_operand() {
  [ "$first" != - ] || first='@{-1}'
  [ "$command" = reset ] || ! describe "refs/heads/$first" || return 0
  ! describe "$first" || return 0
  describe "refs/remotes/origin/$first" || describe "$(ask for-each-ref --count=1 --format='%(refname)' "refs/remotes/*/$first")"
}

# run_for_wanted ARGUMENT... runs the script's command so that its revision means `wanted`.
run_for_wanted() {
  if [ "$wanted" = "$commit" ]; then
    run "$@"
  elif [ "$kind" = remote ]; then
    git update-ref "$ref" "$wanted" && run "$@" # git needs the name, to track that branch
  else
    run_with "$wanted" "$@"
  fi
}

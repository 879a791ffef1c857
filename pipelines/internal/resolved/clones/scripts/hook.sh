#!/bin/sh
# Holds and notes the checkout that git has just made. Only the reflog says what was asked for.
# shellcheck disable=SC1091,SC2034,SC2154

program=$(command -v git) || exit 0 # git puts its own folder on a hook's PATH
. "$FAULTLINE_MANAGERS/clones/lib/all.sh"
unset GIT_DIR GIT_WORK_TREE GIT_TEMPLATE_DIR
open_repository && ! is_in_uv_cache "$git_dir" || exit 0
event=$(ask log --walk-reflogs --no-show-signature --format=%gs -1 HEAD)

case $event in
  clone:*)
    describe_clone "$(guess_cloned_name)" || exit 0
    ;;
  checkout:*' FETCH_HEAD')
    read_fetch_head || exit 0
    set_branch "$asked"
    set_url "$(ask config --get remote.origin.url || sed "s/.*$tab//; s/.*' of //; q" "$git_dir/FETCH_HEAD")"
    ;;
  checkout:*)
    describe "${event##* }" && [ -n "$url" ] || exit 0
    ;;
  *) exit 0 ;;
esac
settle

# CMake's update would rebase a tracking branch, which no hook can hold. Any other it checks out anew.
# Its clones have this setting.
if $is_held && [ -n "$local_branch" ] && [ "$(ask config --local advice.detachedHead)" = false ]; then
  ask branch --unset-upstream || :
fi

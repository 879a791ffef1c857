#!/bin/sh
# Holds and notes the checkout that git has just made. Only the reflog says what was asked for.
# shellcheck source-path=SCRIPTDIR

program=$(command -v git) || exit 0 # git puts its own folder on a hook's PATH
. "$FAULTLINE_MANAGERS/clones/lib/all.sh"
unset GIT_DIR GIT_WORK_TREE GIT_TEMPLATE_DIR
open_repository && look_up "$git_dir/logs/HEAD" '' || exit 0
is_in_uv_cache "$git_dir" && exit 0

case ${found#*"$tab"} in
  clone:*)
    describe_clone "$(guess_cloned_name)" || exit 0
    ;;
  checkout:*)
    describe "${found##* }" && [ -n "$url" ] || exit 0
    ;;
  *) exit 0 ;;
esac
settle

# shellcheck shell=sh disable=SC2154
# Sourced by the stand-in. It hands the commands that matter to watch.sh, and starts no process for the others.

# The hook is only for a git that the stand-in does not reach.
[ "${GIT_TEMPLATE_DIR-}" != "$FAULTLINE_MANAGERS/clones/template" ] || unset GIT_TEMPLATE_DIR

fl_folder=.
fl_option=''
fl_word=''
for fl_word; do
  case $fl_option:$fl_word in
    -C:/*) fl_folder=$fl_word ;;
    -C:*) fl_folder=$fl_folder/$fl_word ;;
    -c:* | --git-dir:* | --work-tree:*) ;;
    *:-*)
      fl_option=$fl_word
      continue
      ;;
    *) break ;;
  esac
  fl_option=''
done

# shellcheck disable=SC1091
. "$FAULTLINE_MANAGERS/clones/lib/other-cell.sh"

fl_is_watched() {
  [ -n "${FAULTLINE_SEEN-}" ] && [ -z "${FAULTLINE_GIT_WATCHED-}" ] || return
  case $fl_word in
    clone | fetch | pull | checkout | switch | reset | merge | rebase | submodule | worktree) return 0 ;;
    remote | read-tree | restore | sparse-checkout) return 0 ;;
  esac
  # Whatever a step does in a clone that another cell has left shows that it uses it.
  fl_is_from_another_cell "$fl_folder/.git"
}

if fl_is_watched; then exec /bin/sh "$FAULTLINE_MANAGERS/clones/watch.sh" "$fl_git" "$@"; fi

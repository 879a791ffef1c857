# shellcheck shell=sh disable=SC1091,SC2034,SC2154
# Defines all that the scripts above this folder share. They set `program` to the real git.
#
# The functions hand each other one checkout in these variables:
#
#   url      the repository, without credentials. It is empty for one in the step's own tree
#   asked    the branch or tag that the script asked for, HEAD for the default branch, or nothing for a hash
#   branch   the same, but with the default branch's own name
#   commit   what the checkout has, or is about to get, below the script's own commits
#   unheld   what it would have without a hold

newline='
'
tab='	'
# A list is lines, and a word is never a pattern.
IFS=$newline
set -f

notes=$FAULTLINE_SEEN/clones
export FAULTLINE_GIT_WATCHED=1

git() { "$program" "$@" </dev/null; }

# ask ARGUMENT... runs a git command whose errors are not for the user.
ask() { git "$@" 2>/dev/null; }

# add_config NAME=VALUE does for all later commands what `git -c` does.
add_config() {
  quoted=$(printf '%s' "$1" | sed "s/'/'\\\\''/g")
  export GIT_CONFIG_PARAMETERS="${GIT_CONFIG_PARAMETERS:+$GIT_CONFIG_PARAMETERS }'$quoted'"
}

# look_up FILE PREFIX sets `found` to the rest of the last line that begins with the prefix.
look_up() {
  [ -f "$1" ] || return
  is_found=false
  while IFS= read -r line; do
    case $line in "$2"*)
      found=${line#"$2"}
      is_found=true
      ;;
    esac
  done <"$1"
  $is_found
}

lib=$FAULTLINE_MANAGERS/clones/lib
. "$lib/arguments.sh"
. "$lib/url.sh"
. "$lib/other-cell.sh"
. "$lib/state.sh"
. "$lib/revision.sh"
. "$lib/hold.sh"
. "$lib/clone.sh"
. "$lib/checkout.sh"
. "$lib/fetch.sh"
. "$lib/merge.sh"
. "$lib/submodules.sh"

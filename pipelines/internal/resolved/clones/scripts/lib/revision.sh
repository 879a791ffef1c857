# shellcheck shell=sh disable=SC2034,SC2154
# Finds out which repository, and which of its branches or tags, a revision stands for.

# describe REVISION sets the checkout's variables. It also sets `ref` to the revision's full name, and `kind` to local
# for what the script may have committed to, to remote for a branch of a remote, and otherwise to fixed.
describe() {
  ref=$(ask rev-parse --verify --quiet --symbolic-full-name "$1")
  tip=$(ask rev-parse --verify --quiet "${ref:-$1}^{commit}") || return
  commit=$tip
  kind=fixed
  url=''
  asked=''
  case $ref in
    refs/heads/*) describe_local_branch ;;
    refs/remotes/*) describe_remote_branch ;;
    refs/tags/*) describe_fetched "$ref" || describe_fixed "${ref#refs/tags/}" ;;
    FETCH_HEAD | refs/*) describe_fetched "$ref" || describe_fixed '' ;;
    *) describe_hash "$1" ;;
  esac
  case $1 in */HEAD) asked=HEAD ;; esac
  # pip turns a tag into a hash before git sees it, or leaves a clone as it is, so it tells us what was asked for.
  [ -z "${FAULTLINE_GIT_ASKED-}" ] || set_asked "$FAULTLINE_GIT_ASKED"
}

# set_asked NAME sets `asked` from what a script has written.
set_asked() {
  asked=${1#refs/heads/}
  asked=${asked#refs/tags/}
  case $commit in "$asked"*) [ "${#asked}" -lt 4 ] || asked='' ;; esac
  case $asked in *[!0-9a-f]*) ;; *) [ "${#asked}" -lt 40 ] || asked='' ;; esac
}

# set_branch NAME describes `commit` as that of a branch, which a hold may have moved before.
set_branch() {
  asked=$1
  branch=$1
  unheld=$commit
  if [ -n "$1" ] && look_up "$state/moved" "$1:$commit:"; then unheld=$found; fi
}

describe_fetched() {
  look_up "$state/fetched" "$1:" || return
  url=${found#*:}
  set_branch "${found%%:*}"
}

describe_remote_branch() {
  kind=remote
  describe_fetched "$ref" && return
  remote_branch=${ref#refs/remotes/}
  set_url "${remote_branch%%/*}"
  set_branch "${remote_branch#*/}"
}

describe_local_branch() {
  kind=local
  set_base "$tip"
  commit=$base
  describe_fetched "$ref" && return
  upstream=$(ask config --get "branch.${ref#refs/heads/}.merge")
  upstream=${upstream#refs/heads/}
  if recall "$base:$ref"; then
    # The clone got it as the default branch, but now the script has named it.
    [ "$branch" != "$upstream" ] || asked=$branch
  elif [ -n "$upstream" ]; then
    set_url "$(ask config --get "branch.${ref#refs/heads/}.remote")"
    set_branch "$upstream"
  elif ! recall "$base"; then
    describe_fixed ''
    # The branches of a bare clone, and so of its work trees, are the remote's.
    [ "$(ask config --get core.bare)" != true ] || set_branch "${ref#refs/heads/}"
  fi
}

describe_hash() {
  set_base "$tip"
  case $1 in HEAD* | @* | ORIG_HEAD) is_relative=true ;; *) is_relative=false ;; esac
  if { [ "$base" != "$tip" ] || $is_relative; } && recall "$base"; then
    kind=local
    return
  fi
  commit=$base
  [ "$base" = "$tip" ] || kind=local
  describe_fetched "$commit" || describe_fixed ''
  # As in v1.2^{commit}.
  case $1 in *^0 | *'^{}' | *'^{commit}') describe "${1%^*}" ;; esac
}

# describe_fixed ASKED describes a tag or a hash, which does not say what repository it is from.
describe_fixed() {
  url=$(recall && printf '%s' "$url")
  if [ -z "$url" ] && look_up "$state/fetched" FETCH_HEAD:; then url=${found#*:}; fi
  [ -n "$url" ] || set_url "$(ask config --get remote.origin.url)"
  set_branch "$1"
}

# describe_update REVISION describes what is merged into the checkout, and sets `is_update` if that is its own branch.
describe_update() {
  describe "$1" || return
  is_update=true
  old_commit=''
  look_up "$state/checkouts" '' || return 0
  IFS=: read -r _ _ old_commit _ old_branch old_asked old_url <<LINE
$found
LINE
  if [ "$url" != "$old_url" ] || [ -z "$branch" ]; then
    is_update=false
  elif [ "$branch" = "$old_branch" ] || [ "$asked" = "$old_asked" ]; then
    asked=$old_asked
    branch=$old_branch
  else
    is_update=false
  fi
}

# set_base HASH sets `base` to what HEAD was before the script made its own commits, as the reflog has them.
set_base() {
  base=$1
  own='(commit|am|cherry-pick|revert)[: ]|.*\((pick|squash|fixup|reword|continue)\): |.*: Merge made by'
  until look_up "$state/checkouts" "$base:"; do
    before=$(ask log --walk-reflogs --no-show-signature --format='%H %gs' HEAD | grep -E -A 1 "^$base ($own)" | tail -n 1)
    [ -n "$before" ] && [ "${before%% *}" != "$base" ] || return 0
    base=${before%% *}
  done
}

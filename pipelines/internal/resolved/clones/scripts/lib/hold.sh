# shellcheck shell=sh disable=SC2034,SC2154
# Finds the hold that decides a checkout, fetches its commit, and moves a work tree there.

holds=${FAULTLINE_HOLD:+$FAULTLINE_HOLD/clones/holds}

# may_be_held reports whether any hold has the name of `url`.
may_be_held() { [ -s "$holds" ] && [ -n "$url" ] && set_name && look_up "$holds" "$name:"; }

# find_hold sets `version` from the first line that fits the checkout. hold.go writes them.
find_hold() {
  may_be_held || return
  while IFS=: read -r held_name held_asked stays version from; do
    [ "$held_name" = "$name" ] && [ "${from:-$trimmed}" = "$trimmed" ] || continue
    if [ -n "$held_asked" ]; then
      [ "$held_asked" != "$asked" ] || return 0
    elif [ "$stays" = false ] || [ "$version" = "$unheld" ]; then
      return 0
    fi
  done <"$holds"
  return 1
}

# decide [SOURCE] sets `wanted` to the commit that the checkout must get, and `is_held`. If that cannot be had, it exits.
decide() {
  wanted=$unheld
  is_held=false
  find_hold || return 0
  is_held=true
  if ! has_held_commit; then
    source=${1-}
    [ -n "$source" ] || set_source
    # The script may yet ask what it has fetched itself.
    [ ! -f "$git_dir/FETCH_HEAD" ] || fetch_head=$(cat "$git_dir/FETCH_HEAD")
    fetch_by_name || fetch_everything
    [ -z "${fetch_head-}" ] || printf '%s\n' "$fetch_head" >"$git_dir/FETCH_HEAD"
  fi
  [ ! -f "$notes/failed.$name" ] || rm -f "$notes/failed.$name" # a script may try again
  if [ -n "$branch" ] && [ "$wanted" != "$unheld" ]; then
    make_state
    append "$state/moved" "$branch:$wanted:$unheld"
  fi
}

has_held_commit() {
  case $version in *[!0-9a-f]*) return 1 ;; esac
  wanted=$(ask rev-parse --verify --quiet "$version^{commit}")
}

# fetch_quietly ARGUMENT... leaves what git says in `said`.
fetch_quietly() { said=$(LC_ALL=C git -c gc.auto=0 fetch --quiet --no-tags --no-recurse-submodules "$@" 2>&1); }

fetch_by_name() {
  depth=''
  [ ! -f "$git_dir/shallow" ] || depth=--depth=$(ask rev-list --count --first-parent "$unheld" || echo 1)
  if fetch_quietly ${depth:+"$depth"} --refmap= -- "$source" "$version"; then
    wanted=$(ask rev-parse --verify --quiet 'FETCH_HEAD^{commit}')
    return
  fi
  case $said in *'unable to access'* | *'unable to connect'* | *'RPC failed'* | *'ssh: '*) fail_to_fetch ;; esac
  return 1
}

# fetch_everything is for an abbreviated hash, and for a server that gives out only what a ref points to.
fetch_everything() {
  depth=''
  [ ! -f "$git_dir/shallow" ] || depth=--unshallow
  fetch_quietly ${depth:+"$depth"} --refmap= -- "$source" '+refs/heads/*:refs/faultline/heads/*' '+refs/tags/*:refs/faultline/tags/*' || fail_to_fetch
  [ -z "$depth" ] || append "$state/deepened" ''
  ask for-each-ref --format='delete %(refname)' refs/faultline | "$program" update-ref --stdin
  has_held_commit || refuse "$url has no such commit, tag or branch"
}

# fail_to_fetch repeats git's words, by which a fault of the network is told from any other.
fail_to_fetch() {
  said=$(printf '%s\n' "$said" | sed "s|://[^/]*@|://|g; s|\(://[^ ?]*\)?[^ ']*|\1|g") # without credentials
  fail "$said${newline}faultline: git could not fetch the held commit from $url"
}

# refuse WHY says what Manager.Refusal matches.
refuse() { fail "faultline: cannot hold git:$name at $version: $1"; }

# fail TEXT ends the command. leave.sh says it again, and fails the step.
fail() {
  printf '%s\n' "$1" >&2
  mkdir -p "$notes" && printf '%s\n' "$1" >"$notes/failed.$name"
  exit 128
}

# move_from COMMIT puts `wanted` in that commit's place, below the script's own commits and changes.
move_from() {
  [ "$1" != "$wanted" ] || return 0
  if ! head=$(ask rev-parse --verify --quiet HEAD); then
    said=$(git merge --quiet "$wanted" 2>&1) || fail_to_fetch
  elif ! has_files; then
    git update-ref HEAD "$wanted"
  else
    ask update-index -q --refresh >/dev/null # the tree may have been copied
    [ "$head" = "$1" ] && ask reset --quiet --keep "$wanted" && return
    rebase_onto_wanted "$1"
  fi
}

rebase_onto_wanted() {
  said=$(LC_ALL=C git -c user.name=faultline -c user.email=faultline@localhost rebase --quiet --autostash --onto "$wanted" "$1" 2>&1)
  rebased=$?
  if [ -n "$(ask ls-files --unmerged)" ]; then
    ask rebase --abort >/dev/null
    version=$wanted
    set_name
    refuse "the script's own changes do not apply to that commit"
  fi
  [ "$rebased" = 0 ] || fail_to_fetch # a partial clone fetches files when it needs them
}

# settle holds and notes a checkout that git has made already. It sets `moved_from` to the commit that git gave it.
settle() {
  moved_from=$commit
  decide
  move_from "$commit"
  if [ "$wanted" != "$commit" ] && upstream=$(ask rev-parse --symbolic-full-name '@{upstream}'); then
    ask update-ref "$upstream" "$wanted" "$commit" # so that the two do not seem to have diverged
  fi
  commit=$wanted
  note_checkout
}

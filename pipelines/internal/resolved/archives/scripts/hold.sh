# shellcheck shell=sh disable=SC2154,SC2034,SC2030,SC2031
# Decides whether an archive is held, and gets that of the held commit. parse_url has read its URL.
#
# The script that sources this one defines `download URL FILE ARGUMENT...`, which prints why if it fails, and returns
# $missing if the server has no such file. It also sets scratch to a folder of its own.

missing=44

has_holds() { [ -n "${FAULTLINE_HOLD-}" ] && [ -f "$FAULTLINE_HOLD/archives/$name" ]; }

# choose_hold sets held and held_mode by the rules of record.HoldFor. It fails if the archive is to stay as identify found it.
choose_hold() {
  has_holds || return 1
  location=${repository#file://}
  for rule in asked stays any; do
    while read -r held held_mode held_stays held_asked held_from; do
      [ -z "$held_from" ] || [ "$held_from" = "${location%.git}" ] || continue
      case $rule:$held_stays:$held_asked in
        asked:*:"$asked" | any:false:-) ;;
        stays:true:-) [ "$held" = "$version" ] || continue ;;
        *) continue ;;
      esac
      ! is_held_version "$version" && [ "$held" != "$asked" ]
      return
    done <"$FAULTLINE_HOLD/archives/$name"
  done
  return 1
}

is_held_version() {
  if is_hash "$held"; then
    case $1 in "$held"*) return 0 ;; esac
  fi
  [ "$1" = "$held" ]
}

# download_held FILE ARGUMENT... gets the held commit's archive from the forge, or else makes it. It sets version, or else why.
download_held() {
  why=$(download "$before$held$after" "$@")
  result=$?
  if [ "$result" = "$missing" ] && make_archive "$1"; then result=0; fi
  [ "$result" = 0 ] || return "$result"
  why='the answer is no archive'
  is_archive "$1" || return 1
  version=$(commit_in "$1")
  : "${version:=$held}"
  # A server may answer with its default branch for any revision that it lacks.
  ! is_hash "$held" || is_held_version "$version" || return "$missing"
  rm -f "$FAULTLINE_SEEN/archives/failed.$name" # a script may try again
}

# make_archive FILE stands in for a server that has only some revisions' archives, but also serves the repository.
make_archive() (
  # Our own fetch is none of the step's.
  unset FAULTLINE_HOLD
  export FAULTLINE_SEEN="$scratch/seen" GIT_DIR="$scratch/git" GIT_TERMINAL_PROMPT=0
  git init --quiet --bare || exit
  for url in "$remote" "$remote.git"; do
    if git fetch --depth 1 -- "$url" "$held"; then
      revision=FETCH_HEAD
    elif git fetch -- "$url" '+refs/heads/*:refs/heads/*' '+refs/tags/*:refs/tags/*'; then
      revision=$held
    else
      continue
    fi
    git -c tar.tar.bz2.command=bzip2 archive --format="$format" --prefix="$name/" "$revision^{commit}" >"$1" && exit
  done
  exit 1
) </dev/null >/dev/null 2>&1

# explain STATUS says why download_held failed, also to leave.sh. Only the first line is the manager's Refusal.
explain() {
  mkdir -p "$FAULTLINE_SEEN/archives"
  if [ "$1" = "$missing" ]; then
    echo "faultline: git:$name has no archive of $held, at which it is held"
  else
    printf '%s\n' "faultline: the archive of git:$name at $held could not be downloaded: $why" | sed 's,[a-z]*://[^ ]*,URL,g'
  fi | tee "$FAULTLINE_SEEN/archives/failed.$name" >&2
}

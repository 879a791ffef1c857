# shellcheck shell=sh disable=SC2034,SC2154
# Gives a repository's URL and its name the spelling that a record has.

# set_url SOURCE sets `url` from the name of a remote, a URL or a path.
set_url() {
  url=$1
  case $url in *:* | /*) ;; *) url=$(ask config --get "remote.$1.url") || url=$1 ;; esac
  case $url in
    '') ;;
    file://*) if is_in_tree "${url#file://}"; then url=''; fi ;;
    ssh://* | git+ssh://* | ssh+git://*) url=$(printf '%s' "$url" | sed 's|\(://[^/:@]*\):[^/]*@|\1@|') ;; # the user is no secret
    *://*[@?\#]*) url=$(printf '%s' "$url" | sed 's|://[^/]*@|://|; s|[?#].*||') ;;
    /* | ./* | ../*) set_local_url ;;
    *:*) ;;
    *) set_local_url ;;
  esac
}

set_local_url() {
  case $url in /*) ;; *) url=$PWD/$url ;; esac
  case $url/ in */./* | */../*)
    url=$(cd -P "$url" 2>/dev/null || cd -P "$url.git" 2>/dev/null || exit; pwd) || url=''
    ;;
  esac
  if is_in_tree "$url"; then url=''; fi
}

is_in_tree() (
  cd -P "${FAULTLINE_PRIVATE%/*}" || exit
  tree=$PWD
  cd -P "$1" || cd -P "${1%/*}" || exit
  case $PWD/ in "$tree"/*) ;; *) exit 1 ;; esac
) 2>/dev/null

# uv keeps one checkout for each commit, so none of those may be moved. Its notes come from what it installs.
is_in_uv_cache() {
  case $1 in */git-v[0-9]/db/* | */git-v[0-9]/checkouts/*) ;; *) return 1 ;; esac
}

# trim URL sets `trimmed` as record.TrimRepository does, and `last_part`.
trim() {
  trimmed=${1%"${1##*[!/]}"}
  trimmed=${trimmed%.git}
  trimmed=${trimmed%"${trimmed##*[!/]}"}
  last_part=${trimmed##*[/:]}
}

# set_name sets `name` as record.RepositoryName does, but without "git:".
set_name() {
  trim "$url"
  name=$last_part
  case $name in [!A-Za-z0-9_]* | *[!A-Za-z0-9_.+-]*)
    name=$(printf '%s' "$name" | sed 's/^[^A-Za-z0-9_]/_/; s/[^A-Za-z0-9_.+-]/_/g')
    ;;
  esac
}

# set_source sets `source` to the remote that has `url`, since that may have credentials, or else to the URL.
set_source() {
  source=$url
  for remote in $(ask remote); do
    if (set_url "$remote" && [ "$url" = "$source" ]); then
      source=$remote
      return
    fi
  done
}

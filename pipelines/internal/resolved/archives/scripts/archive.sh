# shellcheck shell=sh disable=SC2154
# Reads a downloaded archive, and notes it. parse_url has read its URL.

# is_archive FILE tells an archive from a page that reports an error or a redirection.
is_archive() {
  [ -f "$1" ] || return 1
  case $format:$(od -An -N2 -tx1 <"$1" | tr -d ' \n') in
    zip:504b | tar.gz:1f8b | tgz:1f8b | tar.bz2:425a) ;;
    tar:*) head -c 262 <"$1" | grep -q ustar ;;
    *) return 1 ;;
  esac
}

# commit_in FILE prints the hash that `git archive` wrote into a zip's comment or a tar's first header, if it is there.
commit_in() {
  case $format in
    zip) tail -c 65 | LC_ALL=C tr -c 0-9a-f '\n' | tail -n 1 ;;
    tar) first_header ;;
    tar.bz2) bzip2 -dc | first_header ;;
    *) gzip -dc | first_header ;;
  esac <"$1" | grep -Ex '[0-9a-f]{40}|[0-9a-f]{64}'
} 2>/dev/null

first_header() { head -c 1024 | LC_ALL=C tr -c '0-9a-z= ' '\n' | sed -n 's/^[0-9]* comment=//p'; }

# identify FILE sets asked and version, as in record.Package. The version is empty if nothing tells it.
identify() {
  asked=
  version=$ref
  if is_full_hash "$ref"; then return; fi
  version=$(commit_in "$1")
  # A tag such as 20240101 looks like a hash too.
  if is_hash "$ref" && ! $is_tag; then
    case ${version:=$ref} in "$ref"*) return ;; esac
  fi
  asked=$ref
  if [ -z "$version" ] && $is_tag; then version=$ref; fi
}

# description prints the line that read in archives.go reads.
description() { printf '%s\t%s\t%s\n' "$repository" "$asked" "$version"; }

# note adds its input to the step's notes.
note() { mkdir -p "$FAULTLINE_SEEN/archives" && cat >>"$FAULTLINE_SEEN/archives/downloads"; }

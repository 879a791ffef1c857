#!/bin/sh
# shellcheck disable=SC1091,SC2154,SC3013
# Notes the archives that CMake has downloaded. Beside the stamps of each download, it keeps the URLs in NAME-urlinfo.txt.
# Usage: note-builds.sh FOLDER, or --all for the step's tree and each folder that this cell has named before.

. "${0%/*}/url.sh"
. "${0%/*}/archive.sh"

# finished_stamp INFO prints the stamp which says that the download has ended since its URL last changed.
finished_stamp() {
  for stamp in "${1%-urlinfo.txt}-download" "${1%/*}"/*/*-download "${1%/*}/download.stamp"; do
    if [ -f "$stamp" ] && [ ! "$1" -nt "$stamp" ]; then
      printf '%s\n' "$stamp"
      return
    fi
  done
  return 1
}

# note_download INFO
note_download() {
  stamp=$(finished_stamp "$1") || return
  # Before version 3.23, CMake called them module.
  urls=$(sed -n "s/^url(s)=//p; s/^module='\(.*\)'\$/\1/p" "$1")
  case $urls in */faultline-held/*)
    [ ! -f "${urls%/*}/description" ] || note <"${urls%/*}/description"
    return
    ;;
  esac
  while ! parse_url "${urls%%;*}"; do
    case $urls in *\;*) urls=${urls#*;} ;; *) return ;; esac
  done
  project=${1##*/}
  case $urls in
    /*) file=$urls ;;
    *) file=$(sed -n "s/^ *dst='\(.*\)'\$/\1/p" "${1%/*}/download-${project%-urlinfo.txt}.cmake") ;;
  esac
  # A file that has changed since is not the one that was unpacked.
  is_full_hash "$ref" || { [ -f "$file" ] && [ ! "$file" -nt "$stamp" ]; } || return
  identify "$file"
  [ -z "$version" ] || description | note
}

# download_notes FOLDER prints CMake's notes below it. Some images have no find, and BusyBox's grep has no --include.
download_notes() {
  if command -v find >/dev/null; then
    find "$1" -name .git -prune -o -name '*-urlinfo.txt' -print
  else
    grep -rl --exclude-dir=.git --include='*-urlinfo.txt' '' "$1"
  fi
}

if [ "$1" = --all ]; then
  tree=${FAULTLINE_PRIVATE%/*}
  printf '%s\n' "$tree"
  cat "${FAULTLINE_SEEN%/*}"/*/archives/builds | sort -u | grep -vF "$tree/"
else
  mkdir -p "$FAULTLINE_SEEN/archives"
  {
    (CDPATH='' cd -- "$1" && pwd)
    sed -n 's/^FETCHCONTENT_BASE_DIR:[A-Z]*=//p' "$1/CMakeCache.txt" | grep -v '/_deps$'
  } | tee -a "$FAULTLINE_SEEN/archives/builds"
fi | while IFS= read -r folder; do
  [ -z "$folder" ] || download_notes "$folder/"
done | while IFS= read -r info; do
  note_download "$info"
done

#!/bin/sh
# shellcheck disable=SC1091,SC2154
# Prints the file that CMake is to unpack in place of a download, if that is held.
# Usage: hold-for-cmake.sh CMAKE FOLDER CHECKSUM URL..., with the variables that cmake/download.cmake reads.

. "${0%/*}/url.sh"
. "${0%/*}/archive.sh"
. "${0%/*}/hold.sh"
cmake=$1
folder=$2/faultline-held
checksum=$3
shift 3

download() {
  case $1 in file://*)
    [ -f "${1#file://}" ] || return "$missing"
    cp "${1#file://}" "$2" 2>&1
    return
    ;;
  esac
  answer=$(FAULTLINE_URL=$1 FAULTLINE_FILE=$2 "$cmake" -P "${0%/*}/cmake/download.cmake" 2>&1)
  case $answer in
    '') return 0 ;;
    *'error: 404'* | *'error: 410'*) return "$missing" ;;
  esac
  printf '%s\n' "$answer"
  return 1
}

# The first mirror that is a forge's says which repository it is.
until parse_url "$1"; do
  shift
  [ $# -gt 0 ] || exit 0
done
has_holds || exit 0
scratch=$(mktemp -d) || exit
trap 'rm -rf "$scratch"' EXIT

# The branch or the tag may have the held commit already, or one that is to stay.
is_full_hash "$ref" || download "$address$query" "$scratch/original" >/dev/null
identify "$scratch/original"
choose_hold || exit 0
# With a checksum, the project names the very file.
[ -z "$checksum" ] || [ "$held_mode" != prefer ] || exit 0

# CMake unpacks and patches again whenever the path changes. It may also copy the file, by its name.
file=${address##*/}
file=$folder/$(printf '%s\n' "$repository" "$asked" | cksum | tr -d ' \t')/$held/${file%."$format"}.$format
if [ ! -f "${file%/*}/description" ] || ! is_hash "$held"; then
  failure=$missing
  for mirror in "$@" ''; do
    if [ -z "$mirror" ]; then
      parse_url "$1"
      explain "$failure"
      exit 1
    fi
    parse_url "$mirror" || continue
    download_held "$scratch/held" && break
    [ $? = "$missing" ] || failure=1
  done
  parse_url "$1"
  mkdir -p "${file%/*}" && mv "$scratch/held" "$file" && description >"${file%/*}/description" || exit
fi
printf '%s' "$file"

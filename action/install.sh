#!/usr/bin/env bash
# install.sh PROGRAM FOLDER downloads a program of downloads.txt for this runner, and installs it if its checksum is right.
# FAULTLINE_GITHUB_MIRROR names a server that has github.com's releases at the same paths.
set -euo pipefail
program=$1
folder=$2
system=$RUNNER_OS-$RUNNER_ARCH

if ! entry=$(grep "^$program $system " "$(dirname "$0")/downloads.txt"); then
  echo "the action has no $program for $system; install it on the runner" >&2
  exit 1
fi
read -r _ _ expected path <<<"$entry"
url=${FAULTLINE_GITHUB_MIRROR:-https://github.com}/$path

download=$(mktemp)
trap 'rm -f "$download"' EXIT
curl --fail --silent --show-error --location --retry 3 --connect-timeout 20 --max-time 300 --output "$download" "$url"
# macOS has only shasum, and a Linux without Perl only sha256sum.
actual=$(sha256sum "$download" 2>/dev/null || shasum -a 256 "$download")
if [[ ${actual%% *} != "$expected" ]]; then
  echo "$program is not installed: the SHA-256 of $path is ${actual%% *}, and should be $expected" >&2
  exit 1
fi

mkdir -p "$folder"
case $path in
  *.tar.gz) tar -xzf "$download" -C "$folder" "$program" ;;
  *) cp "$download" "$folder/$program" ;;
esac
chmod 755 "$folder/$program"

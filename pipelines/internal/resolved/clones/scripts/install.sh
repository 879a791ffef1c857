#!/bin/sh
# Copies the stand-in to a folder that all steps share. Usage: install.sh FOLDER

umask 022
mkdir -p "$1/bin" "$1/lib" "$1/libexec" || exit

# Each of these links leads through a folder that comes with a system's git, so without one it leads nowhere.
for place in lib libexec; do
  ln -s "/usr/$place/git-core/../../..$1/bin/git" "$1/$place/git"
done

copy=$(mktemp "$1/new.XXXXXX") && cp "${0%/*}/bin/git" "$copy" && chmod 755 "$copy" && mv -f "$copy" "$1/bin/git"

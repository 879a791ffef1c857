#!/bin/sh
# Makes a stand-in for each python and pip on PATH. Usage: add-stand-ins.sh FOLDER

IFS=:
mkdir -p "$1" || exit
for bin in $PATH; do
  for program in "$bin"/python "$bin"/python3 "$bin"/python3.? "$bin"/python3.?? "$bin"/pip "$bin"/pip3 "$bin"/tox "$bin"/virtualenv; do
    [ ! -x "$program" ] || [ -e "$1/${program##*/}" ] || cp "${0%/*}/python.sh" "$1/${program##*/}"
  done
done

#!/bin/sh
# Makes the launcher scripts in the step's copy source the launch.sh beside this file. Outside a step, the line that
# they get does nothing.
# Usage: hook-launchers.sh TEXT NAME..., where a launcher is a shell script that has one of the names, and the text.

text=$1
shift
tool=${0%/*}
hook="\"\${FAULTLINE_MANAGERS-}/${tool##*/}/launch.sh\""
hook="[ ! -f $hook ] || . $hook"
tree=$(cd -P "${FAULTLINE_PRIVATE%/*}" && pwd) || exit

add_hook() {
  { IFS= read -r first && IFS= read -r second; } <"$1" || return
  case $first in '#!'*[/\ ]sh | '#!'*[/\ ]sh\ * | '#!'*bash*) ;; *) return ;; esac
  [ "$second" != "$hook" ] || return
  grep -qF -e "$text" "$1" || return
  # A link may lead out of the copy, to the user's own files.
  [ ! -L "$1" ] || return
  case $(cd -P "${1%/*}" && pwd) in "$tree"/*) ;; *) return ;; esac
  rest=$(tail -n +2 "$1") && printf '%s\n' "$first" "$hook" "$rest" >"$1"
}

# The project, the sources of axes and of a commit, and the step's own folder, which may lie deeper.
for top in "$tree"/work "$tree"/src/* "${FAULTLINE_SOURCE:-.}" .; do
  for name; do
    for file in "$top/$name" "$top"/*/"$name" "$top"/*/*/"$name" "$top"/*/*/*/"$name"; do
      [ ! -f "$file" ] || add_hook "$file"
    done
  done
done

# shellcheck shell=sh disable=SC2154,SC2016
# Sends all that the program prints to Faultline, through a relay. log.go has the protocol, and sets the fl_ variables.

# The relay joins its input and output to the socket. It gets a process group of its own, since a time-out kills the step's.
fl_relay() {
  if command -v bash >/dev/null; then
    # With -p, bash does not run the image's BASH_ENV.
    exec bash -p -c 'exec 3<>"/dev/tcp/$1/$2" || exit; set -m; cat >&3 & cat <&3 &' relay "$fl_host" "$fl_port"
  fi
  exec setsid nc "$fl_host" "$fl_port"
}

# Scripts get a pipe and not the socket, on which `echo >/dev/stderr` would fail.
fl_connect() {
  mkfifo "$fl_io/up" "$fl_io/down" || return
  fl_relay <"$fl_io/up" >"$fl_io/down" &
  exec 8>"$fl_io/up" 9<"$fl_io/down"
  rm "$fl_io/up" "$fl_io/down"
  (echo "$fl_token" >&8) && read -r fl_answer <&9 && [ "$fl_answer" = ok ]
}

if fl_connect 2>/dev/null; then
  exec >&8 2>&1 8>&-
  # A daemon may keep the pipe open, so the end is marked. The container must last until that mark has arrived.
  trap 'printf "\036%s" "$fl_token"; read -r fl_answer <&9' EXIT
else
  exec >>"$fl_io/log" 2>&1 8>&- 9<&-
fi

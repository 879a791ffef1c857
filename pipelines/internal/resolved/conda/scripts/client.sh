# shellcheck shell=sh disable=SC1091,SC2154
# Runs a conda client, and notes the prefix that it made or changed.
# Usage: client.sh CLIENT ARGUMENT..., where CLIENT is a path, or a name on PATH.

# The client inherits the user's variables, so ours begin with fl_.
fl_here=${0%/*}
fl_client=$1
shift

# find_client looks on PATH for the real one. It passes over stand-ins, and over links to them and copies of them.
find_client() {
  fl_rest=$PATH:
  while [ -n "$fl_rest" ]; do
    fl_candidate=${fl_rest%%:*}
    fl_candidate=${fl_candidate:-.}/$fl_client
    fl_rest=${fl_rest#*:}
    [ -f "$fl_candidate" ] && [ -x "$fl_candidate" ] || continue
    head -c 200 "$fl_candidate" | grep -q FAULTLINE_MANAGERS && continue
    fl_client=$fl_candidate
    return
  done
  echo "$fl_client: command not found" >&2
  exit 127
}

# print_hook prints the client's shell functions, but makes them call it through this script.
print_hook() {
  fl_hook=$("$fl_client" "$@") || exit
  # shellcheck disable=SC2016
  printf '%s\n' "$fl_hook" |
    sed '/^__[a-z]*_exe() ($/,/^)$/s|^\( *\)\(".*"\${*@}*"\)$|\1/bin/sh "$FAULTLINE_MANAGERS/conda/client.sh" \2|'
}

# target_prefix prints the folder that the command was about.
target_prefix() {
  if [ -n "$fl_prefix" ]; then
    case $fl_prefix in \~/*) fl_prefix=$HOME/${fl_prefix#*/} ;; esac
    printf '%s\n' "$fl_prefix"
  elif [ "${fl_name:-base}" != base ] && [ -n "$fl_root" ]; then
    printf '%s\n' "$fl_root/envs/$fl_name"
  elif [ "${fl_name:-base}" != base ]; then
    "$fl_client" env list --json | sed -n 's|^ *"\(/.*\)",*$|\1|p' | while IFS= read -r fl_known; do
      [ "${fl_known##*/}" != "$fl_name" ] || printf '%s\n' "$fl_known"
    done | sed -n '\|/envs/[^/]*$|{p;q;}; $p'
  elif [ -z "$fl_name" ] && [ -n "${CONDA_PREFIX-}" ]; then
    printf '%s\n' "$CONDA_PREFIX"
  elif [ -n "$fl_root" ]; then
    printf '%s\n' "$fl_root"
  else
    "$fl_client" info --base | sed -n 's|^[^/]*/|/|p'
  fi
}

case $fl_client in */*) ;; *) find_client ;; esac
# A stand-in may be reached with no variables, or through another one.
[ -n "${FAULTLINE_SEEN-}" ] && [ -z "${FAULTLINE_IN_CONDA-}" ] || exec "$fl_client" "$@"

. "$fl_here/arguments.sh"
case $fl_command in
  'shell hook' | shell.*' hook')
    print_hook "$@"
    exit
    ;;
  create | install | update | upgrade | 'env create' | 'env update') ;;
  *) exec "$fl_client" "$@" ;;
esac

export FAULTLINE_IN_CONDA=1
# Mamba reads none of the variables that give a container the host's certificates. One that a cell's toolchain has
# trusts only that toolchain's own, on the host too.
fl_certificates=$FAULTLINE_HOSTCONFIG/ca.pem
lacks_certificates() {
  [ "${SSL_CERT_FILE-}" != "$fl_certificates" ] || return 0
  [ -f "$fl_certificates" ] && [ "${fl_client%/bin/*}" = "${CONDA_PREFIX-}" ]
}
if [ "${fl_client##*/}" != conda ] && lacks_certificates; then
  if "$fl_client" config list --all ssl_verify 2>/dev/null | grep -q '^ssl_verify: <system>'; then export MAMBA_SSL_VERIFY="$fl_certificates"; fi
fi
if [ -n "${FAULTLINE_REFRESH-}" ] && [ "${fl_client##*/}" != conda ]; then
  # Mamba reads this from no variable, and some of its versions and commands lack the option.
  # shellcheck disable=SC2086 # a command may be two words
  case " $* " in
    *' --repodata-ttl'*) ;;
    *) if "$fl_client" $fl_command --help 2>&1 | grep -q -e --repodata-ttl; then set -- "$@" --repodata-ttl=0; fi ;;
  esac
fi
if [ -n "${FAULTLINE_HOLD-}" ] && [ -d "$FAULTLINE_HOLD/conda" ]; then
  . "$fl_here/held.sh"
  run_held "$@" || exit
else
  "$fl_client" "$@" || exit
fi
[ "$fl_dry" = true ] || sh "$fl_here/note.sh" "$(target_prefix 2>/dev/null </dev/null)" >/dev/null 2>&1
exit 0

# shellcheck shell=sh
# Solves, installs or describes a toolchain. The action, the prefix's name and the client's arguments are set above.

action=$1 prefix=$FAULTLINE_CACHE/conda/envs/$2
shift 2

if [ "$action" = describe ]; then
  FAULTLINE_SEEN=$PWD exec sh "$FAULTLINE_MANAGERS/conda/note.sh" "$prefix" only
fi

client=
for candidate in "$FAULTLINE_HOSTCONFIG/micromamba" "$PWD/micromamba" micromamba mamba conda; do
  if command -v "$candidate" >/dev/null && "$candidate" --version >/dev/null 2>&1; then
    client=$candidate
    break
  fi
done
[ -n "$client" ] || exit 127

export MAMBA_REGISTER_ENVS=false CONDA_REGISTER_ENVS=false
mkdir -p "$FAULTLINE_CACHE/conda/envs"
if [ "$FAULTLINE_CONTAINER" = true ]; then
  export CONDA_PKGS_DIRS="$FAULTLINE_CACHE/conda/pkgs" MAMBA_ROOT_PREFIX="$FAULTLINE_CACHE/conda"
  [ -z "${SSL_CERT_FILE-}" ] || export CONDA_SSL_VERIFY="$SSL_CERT_FILE" MAMBA_SSL_VERIFY="$SSL_CERT_FILE"
  # The volume is shared with runs that use other state folders.
  if command -v flock >/dev/null; then
    exec 9>>"$FAULTLINE_CACHE/conda/$action.lock"
    flock 9
  fi
fi

# The stand-in applies the holds, and keeps nightly builds.
create() { sh "$FAULTLINE_MANAGERS/conda/client.sh" "$client" create --yes --prefix "$prefix" "$@"; }

if [ "$action" = solve ]; then
  for ready in "$FAULTLINE_CACHE"/conda/envs/*/.faultline-ready; do echo "$ready"; done >ready.txt
  create --dry-run --json "$@" >solve.json || exit 1
elif [ ! -f "$prefix/.faultline-ready" ]; then
  rm -rf "$prefix"
  create --quiet "$@" || exit 1
  [ ! -f "$FAULTLINE_SEEN/kept" ] || cp "$FAULTLINE_SEEN/kept" "$prefix/.faultline-kept"
  printf '[install]\nuser = true\n' >"$prefix/pip.conf"
  : >"$prefix/.faultline-ready"
fi

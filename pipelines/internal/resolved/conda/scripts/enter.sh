# shellcheck shell=sh
# Puts a stand-in before each conda client that the step has, and sets the clients' variables.

for fl_client in micromamba mamba conda; do
  if command -v "$fl_client" >/dev/null; then PATH=$FAULTLINE_MANAGERS/conda/stand-ins/$fl_client/bin:$PATH; fi
done
# CONDA_EXE stays as it is, since scripts find the installation by it.
case ${MAMBA_EXE-} in
  "$FAULTLINE_MANAGERS"/*) ;;
  */micromamba | */mamba)
    if [ -x "$MAMBA_EXE" ]; then
      export FAULTLINE_MAMBA_EXE="$MAMBA_EXE"
      export MAMBA_EXE="$FAULTLINE_MANAGERS/conda/stand-ins/exe/${MAMBA_EXE##*/}"
    fi
    ;;
esac
[ -z "${FAULTLINE_REFRESH-}" ] || export CONDA_LOCAL_REPODATA_TTL=0
if [ -n "${FAULTLINE_HOLD-}" ] && [ -d "$FAULTLINE_HOLD/conda" ]; then
  # shellcheck disable=SC1091
  . "$FAULTLINE_MANAGERS/conda/pins.sh"
fi

# shellcheck shell=sh
# Adds the holds to the clients' pinned packages, unless they are there.

IFS= read -r fl_pins <"$FAULTLINE_HOLD/conda/conda-pins"
case ${CONDA_PINNED_PACKAGES-} in
  *"$fl_pins"*) ;;
  *) export CONDA_PINNED_PACKAGES="${CONDA_PINNED_PACKAGES:+$CONDA_PINNED_PACKAGES&}$fl_pins" ;;
esac
IFS= read -r fl_pins <"$FAULTLINE_HOLD/conda/mamba-pins"
case ${MAMBA_PINNED_PACKAGES-} in
  *"$fl_pins"*) ;;
  *) export MAMBA_PINNED_PACKAGES="${MAMBA_PINNED_PACKAGES:+$MAMBA_PINNED_PACKAGES,}$fl_pins" ;;
esac

# shellcheck shell=sh
# Finds prefixes without starting a process. Each function calls a command with the folders that it finds.

# fl_registered_prefixes finds those that a client has made for this user.
fl_registered_prefixes() {
  [ -r "${HOME-}/.conda/environments.txt" ] || return 0
  while IFS= read -r fl_folder; do
    [ ! -f "$fl_folder/conda-meta/history" ] || "$1" "$fl_folder"
  done <"$HOME/.conda/environments.txt"
}

# fl_all_prefixes also looks where images have theirs. It may find one twice.
fl_all_prefixes() {
  fl_registered_prefixes "$1"
  for fl_root in /opt/* /usr/local /usr/local/*conda* /usr/local/*forge* /*conda* /*forge* /env "${HOME-}"/* "${HOME-}/.conda" \
    "${HOME-}/.local/share/mamba" "${MAMBA_ROOT_PREFIX-}" "${CONDA_PREFIX-}"; do
    for fl_folder in "$fl_root" "$fl_root"/envs/*; do
      [ ! -f "$fl_folder/conda-meta/history" ] || "$1" "$fl_folder"
    done
  done
}

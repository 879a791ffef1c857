# shellcheck shell=sh disable=SC1091,SC2154,SC3013
# Notes the prefixes that the script changed and left, since it may have called a client by its path.

fl_note_changed() {
  # Some shells compare whole seconds.
  [ "$fl_tree/started" -nt "$1/conda-meta/history" ] || sh "$FAULTLINE_MANAGERS/conda/note.sh" "$1" >/dev/null 2>&1
}

# Other cells and programs make prefixes on the host at the same time. This step's are in its tree, or named in its script.
fl_note_own() {
  case $1 in
    "$fl_tree"/*) fl_note_changed "$1" ;;
    "${fl_cache%/cache/*}"/*) ;;
    */envs/*) if [ "$1/conda-meta/history" -nt "$fl_tree/started" ] && grep -qwF -e "${1##*/}" "$fl_io/script"; then fl_note_changed "$1"; fi ;;
  esac
}

if [ "$fl_container" = true ]; then
  . "$FAULTLINE_MANAGERS/conda/prefixes.sh"
  fl_all_prefixes fl_note_changed
elif [ ! "$fl_tree/started" -nt "${HOME-}/.conda/environments.txt" ]; then
  . "$FAULTLINE_MANAGERS/conda/prefixes.sh"
  fl_registered_prefixes fl_note_own
fi

# The cell uses its toolchain's nightly builds too.
if [ -n "$fl_prefix" ] && [ -f "$fl_prefix/.faultline-kept" ]; then
  { mkdir -p "$FAULTLINE_SEEN" && cat "$fl_prefix/.faultline-kept" >>"$FAULTLINE_SEEN/kept"; } 2>/dev/null
fi

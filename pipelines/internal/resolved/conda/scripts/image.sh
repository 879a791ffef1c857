# shellcheck shell=sh disable=SC1091
# Notes every prefix of the image, once.

. "${0%/*}/prefixes.sh"

print_folder() { (cd "$1" && pwd -P); }

{
  fl_all_prefixes print_folder
  IFS=:
  for bin in $PATH; do
    [ ! -d "$bin/../conda-meta" ] || print_folder "$bin/.."
  done
} | sort -u | while IFS= read -r prefix; do sh "${0%/*}/note.sh" "$prefix" only; done

# shellcheck shell=bash
gh_numbers() { # A OPERATOR B: empty text is 0, and text that is no number fails every comparison
  local gh_operand gh_pair=()
  for gh_operand in "$1" "$3"; do
    [[ $gh_operand =~ ^[[:space:]]*(0x[0-9a-fA-F]+|[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?)?[[:space:]]*$ ]] || return 1
    gh_operand=${BASH_REMATCH[1]:-0}
    [[ $gh_operand != 0x* ]] || gh_operand=$((gh_operand))
    gh_pair+=("$gh_operand")
  done
  awk -v a="${gh_pair[0]}" -v b="${gh_pair[1]}" "BEGIN { exit !(a + 0 $2 b + 0) }"
  case $? in 0) return 0 ;; 1) return 1 ;; *) exit 1 ;; esac
}

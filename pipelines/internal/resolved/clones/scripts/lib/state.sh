# shellcheck shell=sh disable=SC2034,SC2154
# Keeps what is known of a clone in .git/faultline, and writes its note. The files there are:
#
#   checkouts   HEAD:LOCAL_BRANCH:COMMIT:UNHELD:BRANCH:ASKED:URL after each command; the last line is the present
#   fetched     REF:ASKED:URL for FETCH_HEAD, and for each ref or hash that a fetch has named
#   moved       BRANCH:HELD:UNHELD for each branch that a hold has moved
#   deepened    exists if a hold has made a shallow clone complete
#   parent      for a submodule, the line of its note that names its parent
#   note        its note in the last step that used it, as STEP/clones/FILE

open_repository() {
  git_dir=$(ask rev-parse --git-dir) && git_dir=$(CDPATH='' cd -P -- "$git_dir" && pwd) || return
  state=$git_dir/faultline
}

# A clone that is made with --no-checkout has no index yet.
has_files() { [ -f "$git_dir/index" ]; }

# set_local_branch sets `local_branch` to the full name of the one that is checked out, if any is.
set_local_branch() { local_branch=$(ask symbolic-ref --quiet HEAD); }

# append FILE LINE fails silently, since the script's command must work where we cannot write.
append() { { printf '%s\n' "$2" >>"$1"; } 2>/dev/null || :; }

make_state() { [ -d "$state" ] || mkdir "$state" 2>/dev/null || :; }

# recall [HEAD[:LOCAL_BRANCH]] sets the checkout's variables as they last were, or last were at that HEAD.
recall() {
  look_up "$state/checkouts" "${1:+$1:}" || return
  IFS=: read -r noted_head _ commit unheld branch asked url <<LINE
${1:+$1:}$found
LINE
}

# remember makes the checkout's variables the clone's present.
remember() {
  make_state
  set_local_branch
  append "$state/checkouts" "$(ask rev-parse HEAD):$local_branch:$commit:$unheld:$branch:$asked:$url"
}

# find_note sets `note`, and reports whether that is this step's note of this clone, and not of one that was copied.
find_note() {
  look_up "$state/note" '' || return
  note=${FAULTLINE_SEEN%/*}/$found
  [ "${note%/*}" = "$notes" ] && look_up "$note" folder: || return
  [ "$found" != "$git_dir" ] || return 0
  [ ! -d "$found" ] && append "$note" "folder:$git_dir"
}

open_note() {
  ! find_note || return 0
  make_state
  mkdir -p "$notes" && note=$(mktemp "$notes/clone.XXXXXX") && chmod 644 "$note" || return
  printf '%s\n' "$program" >"$notes/program"
  printf '%s\n' "${note#"${FAULTLINE_SEEN%/*}/"}" >"$state/note"
  append "$note" "folder:$git_dir"
  (
    new_branch=$branch
    if recall && [ -n "$branch" ] && [ "$branch" = "$new_branch" ]; then write_note replaces; fi
  )
  look_up "$state/parent" '' && append "$note" "$found"
  return 0
} 2>/dev/null

# write_note KIND adds the checkout to the note, as notes.go reads it.
write_note() { append "$note" "$1:$commit:$asked:$url"; }

# note_checkout records that the clone has the checkout now.
note_checkout() {
  if open_note && has_files; then write_note checkout; fi
  remember
}

# note_first_files follows a command that names no commit, but may be the first to fill the work tree.
note_first_files() {
  if recall && has_files && open_note && ! look_up "$note" checkout:; then write_note checkout; fi
}

# catch_up gives a clone this cell's holds, in the place of those of the cell that used it last.
catch_up() {
  fl_is_from_another_cell "$git_dir" && recall || return 0
  note_unseen_move
  recall
  settle
  [ "$commit" = "$moved_from" ] || update_submodules --recursive
  watch_submodules
}

# note_unseen_move corrects the present, if HEAD is no longer at it or at the script's own commits above it.
note_unseen_move() {
  recall && head=$(ask rev-parse --verify HEAD) && has_files || return 0
  set_base "$head"
  if [ "$base" = "$noted_head" ]; then
    note_first_files
    return 0
  fi
  if [ "$base" = "$(ask rev-parse --verify '@{upstream}')" ]; then
    describe_update '@{upstream}'
  else
    recall "$base" || describe "$base"
  fi
  note_checkout
}

# shellcheck shell=sh
# Puts the stand-in for git on PATH, and gives any other git the hook.

# CMake remembers where git is, so the stand-in needs a path that is the same in the next run.
fl_stand_in=$FAULTLINE_CACHE/git-stand-in-1
[ -x "$fl_stand_in/bin/git" ] || sh "$FAULTLINE_MANAGERS/clones/install.sh" "$fl_stand_in" >/dev/null 2>&1
[ -x "$fl_stand_in/bin/git" ] || fl_stand_in=$FAULTLINE_MANAGERS/clones

if command -v git >/dev/null; then
  PATH=$fl_stand_in/bin:$PATH
  # CMake looks there first, so it finds the stand-in after a script has activated another git.
  export CMAKE_PROGRAM_PATH="${CMAKE_PROGRAM_PATH:+$CMAKE_PROGRAM_PATH:}$fl_stand_in/bin"
else
  PATH=$fl_stand_in/lib:$fl_stand_in/libexec:$PATH # these have a git once the step installs one
fi
export GIT_TEMPLATE_DIR="${GIT_TEMPLATE_DIR-$FAULTLINE_MANAGERS/clones/template}"

if [ -n "${FAULTLINE_HOLD-}" ] && [ -s "$FAULTLINE_HOLD/clones/holds" ]; then
  export UV_NO_GITHUB_FAST_PATH=1 # or uv asks GitHub for a branch's commit, and not git
  # CPM does not clone what its cache has, and other cells must not find a held commit there.
  case ${CPM_SOURCE_CACHE-} in
    "${FAULTLINE_PRIVATE%/*}"/*) ;;
    /*) export CPM_SOURCE_CACHE="$FAULTLINE_PRIVATE/cpm-source-cache" ;;
  esac
fi

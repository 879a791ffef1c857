# shellcheck shell=sh
# Puts the hook for pip on PYTHONPATH, and the stand-ins on PATH.

fl_python=$FAULTLINE_MANAGERS/python
fl_python_bin=$FAULTLINE_PRIVATE/python-stand-ins/${FAULTLINE_SEEN##*/}
fl_pythonpath=unused
fl_bytes_left=32768

# fl_scan_for_pythonpath FILE DEPTH finds out what a script does with PYTHONPATH, or a script that it names.
fl_scan_for_pythonpath() {
  [ -f "$1" ] && [ -r "$1" ] || return 0
  while read -r fl_line || [ -n "$fl_line" ]; do
    # The shell reads slowly, and a word may name a binary or a generated script.
    fl_bytes_left=$((fl_bytes_left - ${#fl_line} - 1))
    case $fl_line in ?ELF*) return 0 ;; esac
    [ "$fl_bytes_left" -gt 0 ] || return 0
    case $fl_line in
      *'{PYTHONPATH:'[-=+][!\}]* | *PYTHONPATH*'?='*) fl_pythonpath=tested ;;
      *PYTHONPATH*) [ "$fl_pythonpath" = tested ] || fl_pythonpath=changed ;;
    esac
    [ "$2" -gt 0 ] || continue
    for fl_word in $fl_line; do
      case $fl_word in
        make) fl_scan_for_pythonpath Makefile 0 ;;
        ./* | *.sh | *.sh\;) fl_scan_for_pythonpath "${fl_word%;}" $(($2 - 1)) ;;
      esac
    done
  done <"$1"
}
for fl_script; do :; done
set -f
fl_scan_for_pythonpath "$fl_script" 2
set +f

# A stand-in is no real program to gdb or to `dirname $(which python)`, so only the scripts that need them get any.
if [ "$fl_pythonpath" != unused ]; then
  sh "$fl_python/add-stand-ins.sh" "$fl_python_bin/python" >/dev/null 2>&1
  PATH=$fl_python_bin/python:$PATH
fi
if [ -n "${PYTHONPATH-}" ]; then
  export PYTHONPATH="$fl_python/site:$PYTHONPATH"
elif [ "$fl_pythonpath" != tested ]; then
  export PYTHONPATH="$fl_python/site/." # the dot tells the hook that the variable was empty
fi

if command -v uv >/dev/null; then
  PATH=$fl_python/bin:$PATH
else
  PATH=$fl_python_bin/uv:$PATH # made if pip installs uv
fi

[ -z "${FAULTLINE_REFRESH-}" ] || export PIP_REFRESH_PACKAGE=:all:

# For an installer that neither the hook nor the stand-in reaches. Those take the file off the lists again.
if [ -n "${FAULTLINE_HOLD-}" ] && [ -s "$FAULTLINE_HOLD/python/constraints.txt" ]; then
  fl_constraints=$FAULTLINE_HOLD/python/constraints.txt
  case $fl_constraints in *' '*) # which parts the lists
    fl_constraints=file://$(printf '%s' "$fl_constraints" | sed 's/%/%25/g; s/ /%20/g; s/#/%23/g; s/?/%3F/g') ;;
  esac
  export PIP_CONSTRAINT="${PIP_CONSTRAINT:+$PIP_CONSTRAINT }$fl_constraints"
  export UV_CONSTRAINT="${UV_CONSTRAINT:+$UV_CONSTRAINT }$fl_constraints"
  export UV_BUILD_CONSTRAINT="${UV_BUILD_CONSTRAINT:+$UV_BUILD_CONSTRAINT }$fl_constraints"
fi

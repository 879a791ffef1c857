# shellcheck shell=sh disable=SC2154
# Runs cmake, and then notes its downloads, since the script may go on to delete the build folder.

fl_configures=true
fl_build=
fl_previous=
for fl_argument; do
  case $fl_previous in -B | --build) fl_build=$fl_argument ;; esac
  case $fl_argument in
    -E | -P* | -N | --install | --open | --find-package | --system-information | --list-presets* | --print-config-dir | \
      --version* | -version | --help* | -help | -h | -H | -usage)
      exec "$fl_real" "$@"
      ;;
    --build | --workflow) fl_configures=false ;;
    -B?*) fl_build=${fl_argument#-B} ;;
    --) break ;;
    *) [ ! -f "$fl_argument/CMakeCache.txt" ] || fl_build=${fl_build:-$fl_argument} ;;
  esac
  fl_previous=$fl_argument
done
[ $# -gt 0 ] || exec "$fl_real"

if $fl_configures && [ -n "${FAULTLINE_HOLD-}" ] && [ -d "$FAULTLINE_HOLD/archives" ]; then
  # It comes last, so that it sees the user's own -D and -C.
  set -- "$@" -C "$FAULTLINE_MANAGERS/archives/cmake/preload.cmake"
fi
"$fl_real" "$@"
fl_status=$?
# A preset mostly has its build folder below the sources.
case " $* " in *' --preset'*) [ -d "$fl_build" ] || fl_build=. ;; esac
if [ -n "$fl_build" ] || [ -f CMakeCache.txt ]; then
  /bin/sh "$fl_scripts/note-builds.sh" "${fl_build:-.}" </dev/null >/dev/null 2>&1
fi
exit "$fl_status"

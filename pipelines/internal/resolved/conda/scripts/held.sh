# shellcheck shell=sh disable=SC1091,SC2034,SC2154
# Defines run_held for client.sh, which does what pins alone cannot.

. "$fl_here/pins.sh" # the script may have set its own since the step began
. "$fl_here/override.sh"

# kept_channels prints the channel of each kept build that is held. keep-nightly.sh makes them.
kept_channels() {
  while IFS= read -r fl_stem; do
    # shellcheck disable=SC2231 # it is a pattern
    for fl_file in "$FAULTLINE_KEPT"/conda/$fl_stem/*/$fl_stem.*; do
      fl_kept=${fl_file%/*/*}
      if [ -f "${fl_file%/*}/repodata.json" ] && [ -f "$fl_kept/noarch/repodata.json" ]; then
        printf 'file://%s\n' "${fl_link:-$FAULTLINE_KEPT}${fl_kept#"$FAULTLINE_KEPT"}"
      fi
    done
  done <"$FAULTLINE_HOLD/conda/stems"
}

# uses_default_channel tells whether mamba has only the channel that it drops when it is given another.
uses_default_channel() {
  [ "${fl_client##*/}" != conda ] && [ -z "$fl_channel" ] || return 1
  [ -z "$fl_yaml" ] || ! grep -q '^channels:' "$fl_yaml" || return 1
  [ "$("$fl_client" config list channels 2>/dev/null | tr -d ' \n')" = channels:-conda-forge ]
}

# explain solves again aloud, since a quiet micromamba does not even say why it failed.
explain() {
  for fl_argument; do
    shift
    case $fl_argument in
      --quiet | -q) continue ;;
      -q* | -[yv]q*) fl_argument=${fl_argument%%q*}${fl_argument#*q} ;;
    esac
    set -- "$@" "$fl_argument"
  done
  fl_words=$("$fl_client" "$@" --dry-run 2>&1 >/dev/null </dev/null) || printf '%s\n' "$fl_words" >&2
}

run_held() {
  fl_link=''
  case $FAULTLINE_KEPT in *[!A-Za-z0-9_./-]*)
    # Mamba cannot install from a folder whose URL needs escapes.
    if fl_link=$(mktemp -d); then
      fl_link=$fl_link/kept
      ln -s "$FAULTLINE_KEPT" "$fl_link"
    fi
    ;;
  esac
  fl_channels=$(kept_channels)
  if [ -n "$fl_channels" ] && uses_default_channel; then
    fl_channels="$fl_channels$fl_newline"conda-forge
  fi
  case ${fl_channels:+kept}:${fl_client##*/}:$fl_command in kept:conda:env* | kept:*:'env update')
    # These commands have no --channel.
    CONDA_CHANNELS=$(printf %s "$fl_channels" | tr '\n' ,)${CONDA_CHANNELS:+,$CONDA_CHANNELS}
    export CONDA_CHANNELS
    fl_channels=''
    ;;
  esac

  [ -z "$fl_default_yaml" ] || [ -z "$fl_overridden" ] || case " $* " in
    *' -f'* | *' --file'*) ;;
    *) set -- "$@" --file "$fl_default_yaml" ;;
  esac
  fl_option=''
  for fl_argument; do
    shift
    override_argument
    set -- "$@" "$fl_argument"
    # Kept builds come first, or a strict priority would hide them behind the channel that has dropped them.
    while [ -n "$fl_channels" ] && [ "$fl_argument" = "${fl_command#env }" ]; do
      set -- "$@" "--channel=${fl_channels%%"$fl_newline"*}"
      case $fl_channels in *"$fl_newline"*) fl_channels=${fl_channels#*"$fl_newline"} ;; *) fl_channels='' ;; esac
    done
  done

  "$fl_client" "$@"
  fl_status=$?
  if [ "$fl_status" != 0 ] && [ "$fl_quiet" = true ] && [ "${fl_client##*/}" != conda ]; then explain "$@"; fi
  remove_copies
  [ -z "$fl_link" ] || { rm -f "$fl_link" && rmdir "${fl_link%/*}"; }
  return "$fl_status"
}

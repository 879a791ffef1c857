# shellcheck shell=bash
gh_install() ( # PACKAGE VERSIONS: installs each line's version for this cell alone. Later steps get the last
  set -e
  while read -r version; do
    version=${version#v}
    version=${version%.x}
    [ "$1=$version" != openjdk=1.8 ] || version=8
    case $version in
      '') echo "no version of $1 is given" >&2; exit 1 ;;
      latest) spec=$1 ;;
      [\<\>=!~]*) spec=$1${version// /,} ;;
      *) spec=$1=$version ;;
    esac
    prefix=$(mktemp -d "$RUNNER_TEMP/$1.XXXXXX")/prefix
    micromamba create --yes --quiet --channel conda-forge --prefix "$prefix" "$spec" </dev/null
    echo "$prefix/bin" >>"$GITHUB_PATH"
    [ "$1" != python ] || printf '%s=%s\n' pythonLocation "$prefix" Python_ROOT_DIR "$prefix" Python3_ROOT_DIR "$prefix" >>"$GITHUB_ENV"
    if [ "$1" = openjdk ]; then
      home=$prefix/lib/jvm
      [ -d "$home" ] || home=$prefix
      printf '%s=%s\n' JAVA_HOME "$home" "JAVA_HOME_${version%%[!0-9]*}_X64" "$home" >>"$GITHUB_ENV"
    fi
  done <<<"${2%$'\n'}"
)

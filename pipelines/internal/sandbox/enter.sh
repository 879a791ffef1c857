# shellcheck shell=sh disable=SC2154,SC2034
# Gives a command its toolchain, its caches and the host's certificates. The cell's values follow.

# FAULTLINE_PRIVATE goes with the cell from step to step. Git must not find the user's own repository
# above the state folder.
export FAULTLINE_PRIVATE="$fl_tree/private" GIT_CEILING_DIRECTORIES="$fl_tree"
export FAULTLINE_CACHE="$fl_cache" FAULTLINE_HOSTCONFIG="$fl_hostconfig" FAULTLINE_CONTAINER="$fl_container"
# Only a probe narrows the tests, whatever the caller's environment says.
unset FAULTLINE_TESTS FAULTLINE_NARROW

if [ "$fl_container" = true ]; then
  # The tree may belong to the user outside.
  [ -n "${GIT_CONFIG_COUNT-}" ] || export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=safe.directory GIT_CONFIG_VALUE_0='*'
  if [ -f "$fl_hostconfig/ca.pem" ] && [ -z "${SSL_CERT_FILE-}" ]; then
    for fl_name in SSL_CERT_FILE CURL_CA_BUNDLE REQUESTS_CA_BUNDLE GIT_SSL_CAINFO PIP_CERT NODE_EXTRA_CA_CERTS; do
      export "$fl_name=$fl_hostconfig/ca.pem"
    done
    export APT_CONFIG="${APT_CONFIG:-$fl_hostconfig/apt.conf}"
  fi
  [ ! -f "$fl_hostconfig/private/condarc" ] || export CONDARC="${CONDARC:-$fl_hostconfig/private/condarc}"
fi

if [ -n "$fl_prefix" ]; then
  # Cells share the toolchain, so pip installs beside it, for this cell only.
  export CONDA_PREFIX="$fl_prefix" PYTHONUSERBASE="$FAULTLINE_PRIVATE/python"
  export PATH="$PYTHONUSERBASE/bin:$fl_prefix/bin:$PATH"
  for fl_name in "$fl_prefix"/etc/conda/activate.d/*.sh; do
    # shellcheck disable=SC1090
    [ ! -f "$fl_name" ] || . "$fl_name" >/dev/null
  done
fi

# The JVM tools split their options at spaces, so a path with one cannot be given to them.
case $fl_tree in
  *[[:space:]]*) fl_plain=false ;;
  *) fl_plain=true ;;
esac
fl_trust='' fl_maven_options='' fl_sbt_options='' # for options.sh
# A JVM from an image or from conda trusts only its own certificates. JAVA_TOOL_OPTIONS would reach every
# JVM, but makes each print a line that breaks scripts which read `java -version`.
if $fl_plain && [ -f "$fl_hostconfig/truststore.p12" ] && { [ "$fl_container" = true ] || [ -n "$fl_prefix" ]; }; then
  fl_trust="-Djavax.net.ssl.trustStore=$fl_hostconfig/truststore.p12 -Djavax.net.ssl.trustStoreType=PKCS12"
fi
case $fl_caches in *maven*)
  export FAULTLINE_MAVEN_CACHE="$fl_cache/maven"
  if $fl_plain; then fl_maven_options="-Dmaven.repo.local=$FAULTLINE_PRIVATE/m2"; fi # for mvnw
  ;;
esac
case $fl_caches in *sbt*)
  # Coursier holds only downloads, and looks again for a SNAPSHOT. publishLocal goes to the cell's own Ivy home.
  export COURSIER_CACHE="$fl_cache/coursier" COURSIER_TTL=0s
  if $fl_plain; then fl_sbt_options="-Dsbt.ivy.home=$FAULTLINE_PRIVATE/ivy2 -Dsbt.boot.directory=$fl_cache/sbt-boot"; fi
  ;;
esac
case $fl_caches in *ccache*)
  # Compilers of one name and date differ between images and toolchains.
  export CCACHE_DIR="$fl_cache/ccache" CCACHE_BASEDIR="$fl_tree" CCACHE_COMPILERCHECK=content
  ;;
esac

[ -d "$fl_tree/$fl_dir" ] || mkdir -p "$fl_tree/$fl_dir"
cd "$fl_tree/$fl_dir" || exit

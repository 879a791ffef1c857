#!/bin/sh
# Stands in front of the real mvn.
#
# Each cell has a local repository of its own, so what one installs never reaches another. The shared
# cache is the first remote repository, for releases only, and gains what a cell had to download.
# This works alike in every Maven 3, and takes no lock.

real=
old_ifs=$IFS
IFS=:
for dir in $PATH; do
  if [ -z "$real" ] && [ "$dir" != "${0%/*}" ] && [ -x "$dir/mvn" ]; then real=$dir/mvn; fi
done
IFS=$old_ifs
if [ -z "$real" ]; then
  echo "mvn: command not found" >&2
  exit 127
fi

hostconfig=${0%/bin/mvn}
shared=${FAULTLINE_MAVEN_CACHE-}
own=$FAULTLINE_PRIVATE/m2
user_settings=$hostconfig/private/settings.xml
for arg; do
  case $arg in
    -s | -s?* | --settings*) user_settings= ;;
    -gs* | --global-settings* | -Dmaven.repo.local=*) shared= ;;
  esac
done
# An image's own settings win. On the host, the file is there only if a CI job has given it.
if [ "${FAULTLINE_CONTAINER-}" != false ] && [ -f "$HOME/.m2/settings.xml" ]; then user_settings=; fi
if [ -f "$user_settings" ] && ! grep -qsE -- '(^| )(-s|--settings)' .mvn/maven.config; then
  set -- -s "$user_settings" "-Dsettings.security=$hostconfig/private/settings-security.xml" "$@"
fi
# The script may have replaced MAVEN_OPTS. Its own options come last, where they win.
case ${MAVEN_OPTS-} in
  *"${FAULTLINE_MAVEN_DEFAULTS-}"*) ;;
  *) export MAVEN_OPTS="$FAULTLINE_MAVEN_DEFAULTS ${MAVEN_OPTS-}" ;;
esac
# The agent sees and holds packages.
case ${MAVEN_DEBUG_OPTS-} in
  *-javaagent:*/maven-extension/agent-* | *-javaagent:/tmp/faultline-*) ;;
  *)
    # shellcheck disable=SC1091
    if [ -f "${FAULTLINE_MANAGERS-}/maven/attach.sh" ]; then . "$FAULTLINE_MANAGERS/maven/attach.sh"; fi
    ;;
esac
# A probe may ask for a few tests.
# shellcheck disable=SC1091
if [ -f "${FAULTLINE_NARROW-}/maven/arguments.sh" ]; then . "$FAULTLINE_NARROW/maven/arguments.sh"; fi
if [ -z "$shared" ]; then exec "$real" "$@"; fi

home=$(readlink -f "$real" 2>/dev/null || echo "$real")
global=/dev/null
for file in "${home%/bin/mvn}/conf/settings.xml" "${home%/bin/mvn}/libexec/conf/settings.xml" "${home%/bin/mvn}/opt/maven/conf/settings.xml"; do
  if [ -f "$file" ]; then global=$file; fi
done
mkdir -p "$own" "$shared"
settings=$FAULTLINE_PRIVATE/settings-$$.xml
trap 'rm -f "$settings"' EXIT

# The installation's settings, with the cache added. A mirror of exactly its ID keeps the user's mirror
# of "*" from taking its place. What an image or the user already has in ~/.m2 is a second cache.
SHARED=$shared SEEDED=$HOME/.m2/repository awk '
  function url(path) {
    gsub(/%/, "%25", path); gsub(/ /, "%20", path); gsub(/&/, "%26", path); gsub(/</, "%3C", path); gsub(/#/, "%23", path)
    return "<url>file://" path "</url>"
  }
  function cache(id, path,   policy) {
    policy = "<id>" id "</id>" url(path) "<releases><checksumPolicy>ignore</checksumPolicy></releases><snapshots><enabled>false</enabled></snapshots>"
    repositories = repositories "<repository>" policy "</repository>"
    plugins = plugins "<pluginRepository>" policy "</pluginRepository>"
    mirrors = mirrors "<mirror><id>" id "</id><mirrorOf>" id "</mirrorOf>" url(path) "</mirror>"
  }
  function insert(tag, entry,   at) {
    sub("<" tag " */>", "", text)
    if (!(at = index(text, "</" tag ">"))) { at = index(text, "</settings>"); entry = "<" tag ">" entry "</" tag ">" }
    text = substr(text, 1, at - 1) entry substr(text, at)
  }
  { text = text $0 "\n" }
  END {
    while ((from = index(text, "<!--")) && (to = index(substr(text, from), "-->"))) text = substr(text, 1, from - 1) substr(text, from + to + 2)
    if (!index(text, "</settings>")) text = "<settings></settings>"
    cache("faultline-cache", ENVIRON["SHARED"])
    if (!system("test -d \"$SEEDED\"")) cache("faultline-home", ENVIRON["SEEDED"])
    insert("mirrors", mirrors)
    insert("profiles", "<profile><id>faultline-cache</id><repositories>" repositories "</repositories><pluginRepositories>" plugins "</pluginRepositories></profile>")
    insert("activeProfiles", "<activeProfile>faultline-cache</activeProfile>")
    print text
  }' "$global" >"$settings"

"$real" -gs "$settings" "-Dmaven.repo.local=$own" -Daether.offline.protocols=file "$@"
status=$?

# origin_notes FOLDER prints the notes below it, but for those of SNAPSHOTs. Some images have no find.
origin_notes() {
  [ ! -f "$1/_remote.repositories" ] || printf '%s\n' "$1/_remote.repositories"
  for folder in "$1"/*/; do
    case $folder in *-SNAPSHOT/) ;; *) [ ! -d "$folder" ] || origin_notes "${folder%/}" ;; esac
  done
}

# Maven notes beside each file which repository it came from; one that was installed here has none.
cd "$own" && origin_notes . | awk -F'[>=]' '
  { notes = $0
    while ((getline <notes) > 0) if (NF == 3 && $1 !~ /^#/) { file = notes; sub(/[^\/]*$/, "", file); file = file $1
      if ($2 == "" || $2 ~ /^faultline-/) local[file]; else fetched[file] }
    close(notes) }
  END { for (file in fetched) if (!(file in local)) print file }' |
  while IFS= read -r file; do
    if [ -f "$file" ] && [ ! -f "$shared/$file" ]; then
      [ -d "$shared/${file%/*}" ] || mkdir -p "$shared/${file%/*}"
      partial=$shared/$file.${token:=$(mktemp -u XXXXXXXX)}
      { cp "$file" "$partial" && mv -f "$partial" "$shared/$file"; } || rm -f "$partial"
    fi
  done
exit $status

# shellcheck shell=sh
# Writes apt.conf and preferences beside the pins. Usage: settings.sh FOLDER
#
# They take the place of apt's main file of preferences, and not of preferences.d, to which scripts add their own.

theirs=''
eval "$(apt-config shell theirs Dir::Etc::Preferences/f)"
{
  # Of two pins for one version, the first counts.
  [ ! -f "$theirs" ] || cat "$theirs"
  echo
  cat "$1/pins"
} >"$1/preferences" || exit
{
  [ ! -f "${APT_CONFIG-}" ] || cat "$APT_CONFIG"
  printf '\nDir::Etc::Preferences "%s";\n' "$1/preferences"
  echo 'APT::Get::allow-downgrades "true";' # or --yes would refuse to go below the image's version
} >"$1/apt.conf"

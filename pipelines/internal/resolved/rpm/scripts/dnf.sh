# shellcheck shell=sh
# Runs dnf with the other versions of each held package excluded. Without a plugin and a file in /etc, it has no pins.
# Usage: dnf.sh NAME ARGUMENT...

fl_dnf=$(PATH=${PATH##*"/rpm/stand-ins/$1:"} && command -v "$1") || exit 127
shift
fl_held=${FAULTLINE_HOLD-}/rpm/held
case " $* " in
  *' install '* | *' in '* | *' groupinstall '* | *' localinstall '* | *' upgrade '* | *' update '* | *' distro-sync '* | *' builddep '*) ;;
  *) exec "$fl_dnf" "$@" ;;
esac
[ -f "$fl_held" ] || exec "$fl_dnf" "$@"

# available prints NAME-EPOCH:VERSION-RELEASE of the held names, in the repositories that the command uses.
available() {
  fl_value=false
  for fl_argument; do
    shift
    case $fl_value:$fl_argument in
      true:*) fl_value=false ;;
      *:--*repo=* | *:--repofrompath=* | *:--setopt=* | *:--releasever=* | *:--config=* | *:--refresh) ;;
      *:--*repo | *:--repofrompath | *:--setopt | *:--releasever | *:--config | *:-c) fl_value=true ;;
      *) continue ;;
    esac
    set -- "$@" "$fl_argument"
  done
  # shellcheck disable=SC2046 # a name has no space
  "$fl_dnf" --quiet "$@" repoquery $(cut -d' ' -f1 "$fl_held") </dev/null 2>/dev/null | sed 's/\.[^.]*$//'
}

# A hold whose version is gone leaves dnf free, and one with no release allows each. An installed version is not
# excluded, since dnf could then not replace it.
fl_excluded=$({
  sed 's/^.* /held /' "$fl_held"
  # shellcheck disable=SC2046
  rpm --query --queryformat 'installed %{NAME}-%{EPOCHNUM}:%{VERSION}-%{RELEASE}\n' $(cut -d' ' -f1 "$fl_held")
  available "$@" | sed 's/^/available /'
} | awk '
  $1 == "held" { held[$2] }
  $1 == "installed" { installed[$2] }
  $1 == "available" {
    name = $2; sub(/-[^-]*-[^-]*$/, "", name)
    version = $2; sub(/-[^-]*$/, "", version)
    if ($2 in held || version in held) offered[name]
    else if (!($2 in installed)) others[name] = others[name] "," $2
  }
  END { for (name in offered) printf "%s", others[name] }
')
[ -z "$fl_excluded" ] || set -- "--exclude=${fl_excluded#,}" "$@"
exec "$fl_dnf" "$@"

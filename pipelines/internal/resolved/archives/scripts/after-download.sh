# shellcheck shell=sh disable=SC2154,SC1091
# Notes the archive that curl or wget has just downloaded, after replacing it if it is held. The arguments are the tool's.

. "$fl_scripts/url.sh"
. "$fl_scripts/archive.sh"
. "$fl_scripts/hold.sh"

# downloaded_file prints where the archive is.
downloaded_file() {
  case $fl_tool:$fl_output in
    *:- | *:/dev/stdout) printf '%s\n' "$scratch/output" ;;
    wget:?*) printf '%s\n' "$fl_output" ;;
    curl:?*) printf '%s\n' "${fl_folder:+$fl_folder/}$fl_output" ;;
    *) named_file ;;
  esac
}

# named_file prints the file whose name the tool chose: by the URL, with a number if that was taken, or as the server said.
# Its own time is the server's, so only the time of its last change tells that it is new.
named_file() {
  newest_change "${fl_folder:-.}/${address##*/}"* && return
  newest_change "${fl_folder:-.}"/*"$name"*".$format" && return
  printf '%s\n' "${fl_folder:-.}/${address##*/}"
} 2>/dev/null

# newest_change FILE... prints the one that changed last, if that was after the tool had started. Some images have no find.
newest_change() {
  # shellcheck disable=SC2012 # only ls sorts by that time
  newest=$(QUOTING_STYLE=literal ls -dtc -- "$scratch/started" "$@" | head -n 1)
  [ "$newest" != "$scratch/started" ] && [ -f "$newest" ] && printf '%s\n' "$newest"
}

# download repeats the user's command for another URL, so that it has the same credentials, certificates and proxy.
download() {
  other_url=$1
  target=$2
  shift 2
  for argument; do
    shift
    case $argument in "$fl_url" | --url="$fl_url") argument=${argument%"$fl_url"}$other_url ;; esac
    set -- "$@" "$argument"
  done
  if [ "$fl_tool" = curl ]; then
    # Of several outputs, curl takes the first, and wget the last.
    code=$("$fl_real" --output "$target" "$@" ${fl_folder:+--output-dir /} --silent --show-error --write-out '%{http_code}' 2>"$scratch/log")
  else
    if "$fl_real" --version >/dev/null 2>&1; then set -- "$@" --no-quiet; fi # BusyBox has neither option
    "$fl_real" "$@" -O "$target" -S -o "$scratch/log"
  fi </dev/null
  result=$?
  [ "$fl_tool" = curl ] || code=$(sed -n 's,^ *HTTP/[0-9.]* \([0-9]*\).*,\1,p' "$scratch/log" | tail -n 1)
  case $fl_tool:$result:$code in
    *:404 | *:410 | curl:37:*) return "$missing" ;; # 37 is for file://
    *:[45]??) echo "The requested URL returned error: $code" ;;
    *:0:*) return 0 ;;
    *) grep -v -e '^Warning' -e '^Giving up' -e '^$' "$scratch/log" | tail -n 1 ;;
  esac
  return 1
}

# top_folder FILE prints an archive's only top folder.
top_folder() {
  if [ "$format" = zip ]; then unzip -Z1 "$1"; else tar -tf "$1"; fi |
    awk -F/ 'NF < 2 || (NR > 1 && $1 != top) { top = ""; exit } { top = $1 } END { print top }' | grep -vx '\.*'
}

# rename_top_folder FILE ORIGINAL gives the held archive the original's top folder, which the script may name.
rename_top_folder() (
  old=$(top_folder "$1") && new=$(top_folder "$2") && [ "$old" != "$new" ] || exit
  mkdir "$scratch/files" && cd "$scratch/files" || exit
  if [ "$format" = zip ]; then
    unzip -q "$1" && mv -- "$old" "$new" && zip -qry "../renamed.$format" -- "$new"
  else
    tar -xpf "$1" && mv -- "$old" "$new" && tar -caf "../renamed.$format" -- "$new"
  fi && mv "../renamed.$format" "$1"
) </dev/null >/dev/null 2>&1

# note_if_lasting FILE tells leave.sh of a held archive outside the step's tree.
note_if_lasting() {
  folder=$(CDPATH='' cd -P -- "$(dirname -- "$1")" && pwd)
  case $folder/ in "$(cd -P "${FAULTLINE_PRIVATE%/*}" && pwd)"/*) return ;; esac
  mkdir -p "$FAULTLINE_SEEN/archives" && cksum "$folder/${1##*/}" >>"$FAULTLINE_SEEN/archives/replaced"
} 2>/dev/null

parse_url "$fl_url"
file=$(downloaded_file)
is_archive "$file" || return 0
identify "$file"
if choose_hold; then
  download_held "$scratch/held.$format" "$@" || {
    explain $?
    rm -f -- "$file"
    exit 1
  }
  rename_top_folder "$scratch/held.$format" "$file"
  cat "$scratch/held.$format" >"$file" || exit
  [ "$file" = "$scratch/output" ] || note_if_lasting "$file"
fi
[ -z "$version" ] || description | note 2>/dev/null

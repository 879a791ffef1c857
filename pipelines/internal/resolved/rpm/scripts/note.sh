# shellcheck shell=sh
# Notes the packages that were installed since a file was written, or with no file all. Usage: note.sh [FILE]

command -v rpm >/dev/null || exit 0
since=0
relations='\t'
if [ "$#" != 0 ]; then
  since=$(date -r "$1" +%s) || exit
  relations='[%{REQUIRENAME} %{REQUIREFLAGS:depflags};]\t[%{PROVIDENAME};]'
fi
mkdir -p "$FAULTLINE_SEEN/rpm" || exit
rpm --query --all --nodigest --nosignature \
  --queryformat "%{INSTALLTIME} %{NAME}\\t%|EPOCH?{%{EPOCH}:}|%{VERSION}-%{RELEASE}\\t$relations\\n" |
  while IFS= read -r line; do
    [ "${line%% *}" -lt "$since" ] || printf '%s\n' "${line#* }"
  done >"$FAULTLINE_SEEN/rpm/packages"

# shellcheck shell=sh
# Gives apt the holds, in a copy of its settings.

if [ -n "${FAULTLINE_HOLD-}" ] && [ -f "$FAULTLINE_HOLD/dpkg/pins" ] && command -v apt-config >/dev/null; then
  if sh "$FAULTLINE_MANAGERS/dpkg/settings.sh" "$FAULTLINE_HOLD/dpkg" 2>/dev/null; then
    export APT_CONFIG="$FAULTLINE_HOLD/dpkg/apt.conf"
  fi
fi

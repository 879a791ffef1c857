# shellcheck shell=sh
# Puts a stand-in before dnf, if anything is held. Where dnf is, yum is another name for it.

if [ -n "${FAULTLINE_HOLD-}" ] && [ -f "$FAULTLINE_HOLD/rpm/held" ] && command -v dnf >/dev/null; then
  for fl_client in dnf yum; do
    if command -v "$fl_client" >/dev/null; then PATH=$FAULTLINE_MANAGERS/rpm/stand-ins/$fl_client:$PATH; fi
  done
fi

# shellcheck shell=sh
# `uv run` takes the place of its stand-in, which therefore leaves its work for now.

if [ -f "$FAULTLINE_SEEN/python/later.sh" ]; then
  sh "$FAULTLINE_SEEN/python/later.sh" >/dev/null 2>&1
  rm -f "$FAULTLINE_SEEN/python/later.sh"
fi

# shellcheck shell=sh
# Puts a stand-in before each of the tools that the step has.

for fl_tool in cmake curl wget; do
  if command -v "$fl_tool" >/dev/null; then PATH=$FAULTLINE_MANAGERS/archives/stand-ins/$fl_tool:$PATH; fi
done

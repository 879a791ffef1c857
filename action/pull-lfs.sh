#!/usr/bin/env bash
# Fetches the LFS files of the checkout in the working folder and of its submodules, with the token in TOKEN.
# The checkout action's own `lfs` would need git-lfs on every runner, also for a project that has no such file.
set -euo pipefail

git grep --quiet --recurse-submodules 'filter=lfs' -- ':(glob)**/.gitattributes' || exit 0
if ! git lfs version; then
  echo "the project has LFS files; install git-lfs on this runner, or give the workflow 'lfs: false'" >&2
  exit 1
fi

# In the environment, so that no credential stays in the checkout.
export GIT_CONFIG_COUNT=2
export GIT_CONFIG_KEY_0=http.$GITHUB_SERVER_URL/.extraHeader
GIT_CONFIG_VALUE_0="Authorization: Basic $(printf 'x-access-token:%s' "$TOKEN" | base64 | tr -d '\n')"
export GIT_CONFIG_VALUE_0
export GIT_CONFIG_KEY_1=url.$GITHUB_SERVER_URL/.insteadOf
export GIT_CONFIG_VALUE_1=git@${GITHUB_SERVER_URL#*://}:

pull='git lfs install --local --skip-repo && git lfs pull'
sh -c "$pull"
git submodule foreach --recursive "$pull"

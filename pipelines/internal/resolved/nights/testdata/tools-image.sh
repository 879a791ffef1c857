#!/bin/sh
# Makes an image with Debian's pip, Maven, git and curl, and this machine's uv, micromamba, Gradle and sbt, unless it is there.
# It prints the image's name. Gradle and sbt must be conda-forge's, in one prefix, as .ci/run installs them.
set -eu
# A new tag makes machines that have the image build it again.
name=localhost/faultline-tools:2
echo "$name"
! podman image exists "$name" || exit 0

context=$(mktemp -d)
trap 'rm -rf "$context"' EXIT
prefix=$(dirname "$(dirname "$(command -v sbt)")")
cp -R "$prefix" "$context/prefix"
cp -L "$(command -v uv)" "$(command -v micromamba)" "$context"
podman build --pull-never --network host --layers=false --tag "$name" --file - "$context" >&2 <<IMAGE
FROM localhost/debian:12
RUN mkdir -p /usr/share/man/man1 && apt-get update -qq && \
    apt-get install -y -qq --no-install-recommends python3-pip maven default-jdk-headless git curl
COPY prefix $prefix
COPY uv micromamba /usr/local/bin/
ENV PATH=/usr/local/bin:/usr/bin:/bin:$prefix/bin
IMAGE

#!/usr/bin/env bash
# Builds the Dockerfile's two targets where there is no Docker engine and no image registry. The base
# is made from Debian's packages, and the images are kept under build/images.
set -euo pipefail
cd "$(dirname "$0")/.."

buildah=(buildah --root "$PWD/build/images" --storage-driver vfs)
base=localhost/porthole-base

if ! "${buildah[@]}" inspect --type image $base >/dev/null 2>&1; then
    mmdebstrap --quiet --variant=apt bookworm build/base.tar
    container=$("${buildah[@]}" from scratch)
    "${buildah[@]}" add --quiet "$container" build/base.tar /
    "${buildah[@]}" commit --quiet --rm "$container" $base
    rm build/base.tar
fi

for target in gateway sandbox; do
    "${buildah[@]}" build --isolation chroot --pull-never --format docker --build-arg BASE=$base \
        ${NODE_EXTRA_CA_CERTS:+--secret "id=npm-ca,src=$NODE_EXTRA_CA_CERTS"} \
        --target $target --tag localhost/porthole-$target .
done

#!/usr/bin/env bash
# Downloads the Debian packages that the portable binary is made of. It installs nothing.
#   fetch-libraries.sh ARCH FOLDER   leaves binary and source packages there
set -euo pipefail
case $1 in
x86_64) architecture=amd64 ;;
aarch64) architecture=arm64 ;;
*) echo "There is no recipe for $1: choose x86_64 or aarch64." >&2 && exit 1 ;;
esac
packages=$(realpath "$(dirname "$0")/../../scripts/packages.txt")
mkdir -p "$2"
cd "$2"

# fetch SUITE APT-COMMAND...
# mmdebstrap sets apt up for that suite, with its security updates, and extracts nothing itself.
fetch() {
    local mode=chrootless
    ((EUID != 0)) || mode=root
    # shellcheck disable=SC2016 # The hooks' own shell expands these.
    mmdebstrap --mode=$mode --variant=extract --architectures="$architecture" \
        --setup-hook='sed -i "p; s/^deb /deb-src /" "$1/etc/apt/sources.list"' \
        --extract-hook='APT_CONFIG=$MMDEBSTRAP_APT_CONFIG apt-get '"${*:2}" "$1" /dev/null
}

# Debian 11 has glibc 2.31. Its updates do not matter, since the binary runs with the system's own.
fetch bullseye download {libc6,libc6-dev,linux-libc-dev}/bullseye

# Debian 12's static archives link against that glibc, whereas Debian 13's call newer functions.
mapfile -t archives < <(
    awk '$1 ~ /^(build|video)$/ && $2 ~ /-dev$/ { print $2 }' "$packages" |
        grep -vE '^lib(c6|isal|vncserver|websockets|x264|xcb-imdkit|xkbcommon)-dev$'
)
fetch bookworm download "${archives[@]}" libxau-dev libxcb-render0-dev libxdmcp-dev zlib1g-dev

# These have no static archive, or one that needs libraries of no use here, or is not relocatable.
fetch bookworm source --download-only libvncserver x264
fetch trixie source --download-only libisal libwebsockets libxkbcommon xcb-imdkit

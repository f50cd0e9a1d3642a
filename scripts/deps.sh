#!/usr/bin/env bash
# Finds what is missing from some groups of scripts/packages.txt.
#   deps.sh check GROUP...     names it, and fails
#   deps.sh install GROUP...   installs it with apt
set -euo pipefail

is_present() {
    case $1 in
    pc) pkg-config --exists "$2" 2>/dev/null ;;
    bin) PATH=$PATH:/usr/sbin command -v "$2" >/dev/null ;;
    file) [[ -e $2 ]] ;;
    esac
}

action=$1
shift
missing=()
while read -r group package kind name; do
    if [[ -n $group && " $* " == *" $group "* ]] && ! is_present "$kind" "$name"; then
        missing+=("$package")
    fi
done <"$(dirname "$0")/packages.txt"
((${#missing[@]} > 0)) || exit 0

if [[ $action == check ]] || ! command -v apt-get >/dev/null; then
    echo "These Debian packages are missing: ${missing[*]}" >&2
    echo "Run 'make deps' on Debian, or install your system's equivalents." >&2
    exit 1
fi

as_root=()
if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
        echo "There is no sudo here. As root, run: apt-get install ${missing[*]}" >&2
        exit 1
    fi
    as_root=(sudo)
fi
echo "Installing with apt: ${missing[*]}"
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends "${missing[@]}"

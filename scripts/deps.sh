#!/usr/bin/env bash
# Finds what is missing from some groups of scripts/packages.txt.
#   deps.sh check GROUP...     names it, and fails
#   deps.sh install GROUP...   installs it with apt, or else asks substitute.sh for it
set -euo pipefail
cd "$(dirname "$0")/.."
PATH=$PWD/build/tools/bin:$PATH:/usr/sbin
action=$1 groups=" ${*:2} "

print_version() {
    case $1 in
    '(node)') node -p process.versions.node ;;
    '(openssl)') pkg-config --modversion openssl ;;
    '(setuptools)')
        local python=build/tools/setuptools/bin/python3
        [[ -x $python ]] || python=${PYTHON:-/usr/bin/python3}
        "$python" -c 'import setuptools; print(setuptools.__version__)'
        ;;
    esac
}

# is_present PACKAGE KIND NAME. A snap does not count, since it cannot see the tests' files in /tmp.
is_present() {
    case $2 in
    pc) pkg-config --exists "$3" ;;
    bin) [[ $(command -v "$3") == /* && $(command -v "$3") != /snap/* ]] ;;
    file) compgen -G "$3" ;;
    min) printf '%s\n' "$3" "$(print_version "$1")" | sort --version-sort --check ;;
    esac >/dev/null 2>&1
}

find_missing() {
    while read -r group package kind name; do
        if [[ -n $group && $groups == *" $group "* ]] && ! is_present "$package" "$kind" "$name"; then
            echo "$package"
        fi
    done <scripts/packages.txt | sort -u
}

# Prints, for each A|B|..., the first package that apt can install, if any.
choose_packages() {
    local choices choice offered
    read -ra choices <<<"${*//|/ }"
    offered=$(LC_ALL=C apt-cache policy "${choices[@]//[()]/}" |
        awk -F '[: ]+' '/^[^ ]/ { name = $1 } /^ +Candidate: [0-9]/ { print name }')
    for choice; do
        tr '|' '\n' <<<"$choice" | grep -m 1 -xF "$offered" || true
    done
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        echo "There is no sudo here. As root, run: scripts/deps.sh install$groups" >&2
        exit 1
    fi
}

mapfile -t missing < <(find_missing)
((${#missing[@]} > 0)) || exit 0

if [[ $action == check ]] || ! command -v apt-get >/dev/null; then
    echo "These Debian packages are missing: ${missing[*]}" >&2
    echo "Run 'make deps' on Debian or Ubuntu, or install your system's equivalents." >&2
    exit 1
fi

as_root apt-get update -qq
mapfile -t packages < <(choose_packages "${missing[@]}")
if ((${#packages[@]} > 0)); then
    echo "Installing with apt: ${packages[*]}"
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends -o DPkg::Lock::Timeout=600 "${packages[@]}"
fi

hash -r
mapfile -t missing < <(find_missing)
status=0
for package in "${missing[@]}"; do
    scripts/substitute.sh "${package//[()]/}" || status=1
done
exit $status

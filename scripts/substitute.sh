#!/usr/bin/env bash
# Provides a tool under build/tools, where the system's own package will not do, or says how to get it.
# The Makefile and the tests put build/tools/bin first on PATH.
#   substitute.sh NAME
set -euo pipefail
name=$1
tools=$(realpath "$(dirname "$0")/..")/build/tools
folder=$tools/$name
mkdir -p "$tools/bin"

stop() {
    printf '%s\n' "$@" >&2
    exit 1
}

# Unpacks these packages into the tool's folder, and moves there.
unpack() {
    echo "Unpacking $name under build/tools"
    rm -rf "$folder" && mkdir "$folder" && cd "$folder"
    apt-get download -qq "$@"
    for package in *.deb; do dpkg-deb --extract "$package" .; done
}

# from_conda_forge CAUSE REMEDY PACKAGE...
from_conda_forge() {
    command -v micromamba >/dev/null ||
        stop "$1" "  $2" "  Or put micromamba on PATH, and this step takes it from conda-forge."
    echo "Installing from conda-forge, under build/tools: ${*:3}"
    rm -rf "$folder"
    micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge "${@:3}"
}

# Prints the path of the first of these programs that is neither a snap nor a script that starts one.
find_browser() {
    local program path
    for program; do
        path=$(command -v "$program") || continue
        [[ $path == /snap/* ]] || grep -qI /snap/bin "$path" || { realpath -s "$path" && return; }
    done
    return 1
}

case $name in
nginx)
    # Installing it would start a service. The program is in one of these two, by release.
    unpack nginx nginx-light
    usr/sbin/nginx -v
    ln -sf "$folder/usr/sbin/nginx" "$tools/bin"
    ;;
x11-apps)
    # Installing it would bring man-db and its timer. Its programs need their files of resources.
    unpack x11-apps
    for program in "$folder"/usr/bin/*; do
        printf '#!/usr/bin/env bash\nXFILESEARCHPATH=%q exec %q "$@"\n' "$folder/etc/X11/%T/%N" "$program" |
            install /dev/stdin "$tools/bin/${program##*/}"
    done
    ;;
node)
    from_conda_forge "The tests and the JavaScript client need Node.js 18.18 or newer, not $(node --version)." \
        "Put a newer node and npm on PATH." nodejs=20
    ln -sf "$folder"/bin/{node,npm,npx} "$tools/bin"
    ;;
setuptools)
    from_conda_forge "The Python client needs setuptools 61 or newer, and this system's is older." \
        "Run: /usr/bin/python3 -m pip install --user 'setuptools>=61'" python-build 'setuptools>=61' wheel
    ;;
chromium)
    path=$(find_browser "${CHROMIUM:-google-chrome}" chromium-browser) ||
        stop "The tests need Chromium, which this system offers only as a snap, and a snap cannot see their files." \
            "  Install Google Chrome, or set CHROMIUM to the path of another build," \
            "  such as the one that 'npx playwright-core install --with-deps chromium' downloads."
    ln -sf "$path" "$tools/bin/chromium"
    ;;
firefox-esr)
    if ! path=$(find_browser firefox); then
        from_conda_forge "The tests need Firefox, which this system offers only as a snap, and a snap cannot see their files." \
            "Put Mozilla's own build on PATH, as firefox." firefox
        path=$folder/bin/firefox
    fi
    ln -sf "$path" "$tools/bin/firefox-esr"
    ;;
openssl)
    stop "The gateway needs OpenSSL 3, and this system has $(pkg-config --modversion openssl)." \
        "  Run 'make dist' on a newer system: the tarball that it makes runs here."
    ;;
libx264-dev | libyuv-dev)
    echo "This system offers no $name, so the gateway is built without H.264."
    ;;
*)
    stop "$name is missing, and apt could not provide it." \
        "  On Ubuntu, enable the universe component. Elsewhere, install your system's equivalent."
    ;;
esac

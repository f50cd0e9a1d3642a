#!/usr/bin/env bash
# Packs the portable binary with its manual, its licences and the list of its sources.
# FOLDER holds porthole, downloads/ and sysroot/.
#   make-tarball.sh VERSION ARCH FOLDER MANUAL OUTPUT.tar.gz
set -euo pipefail
export LC_ALL=C
umask 022
release=$1 arch=$2 folder=$3 manual=$4 output=$5
root=$folder/root
documents=$root/share/doc/porthole
novnc=node_modules/@novnc/novnc

# add_part NAME VERSION ORIGIN LICENCE-FILE
add_part() {
    echo "$1 $2 ($3)" >>"$documents/SOURCES"
    install -D -m 644 "$4" "$documents/licenses/$1"
}

add_debian_parts() {
    local name version package file
    for file in "$folder"/downloads/*.deb; do
        # shellcheck disable=SC2016 # These are dpkg's fields.
        read -r name version package < <(
            dpkg-deb --show --showformat '${source:Package} ${source:Version} ${Package}\n' "$file"
        )
        add_part "$name" "$version" Debian "$folder/sysroot/usr/share/doc/$package/copyright"
    done
    for file in "$folder"/downloads/*.dsc; do
        name=$(sed -n 's/^Source: //p' "$file")
        version=$(sed -n '/^Version: /{s///p;q}' "$file")
        add_part "$name" "$version" Debian "$folder/sysroot/src/$name/debian/copyright"
    done
    package=$(dpkg-query --search "$("$arch-linux-gnu-gcc" -print-libgcc-file-name)" | cut -d: -f1)
    read -r name version < <(dpkg-query --show --showformat '${source:Package} ${source:Version}\n' "$package")
    add_part "$name" "$version" Debian "/usr/share/doc/$package/copyright"
}

add_web_parts() {
    local version
    version=$(node -p "require('./$novnc/package.json').version")
    add_part novnc "$version" "npm, as @novnc/novnc" $novnc/LICENSE.txt
    add_part pako "bundled" "vendor/pako in @novnc/novnc $version" $novnc/vendor/pako/LICENSE
    install -m 644 $novnc/AUTHORS "$documents/licenses/novnc-AUTHORS"
}

rm -rf "$root"
mkdir -p "$root/bin" "$documents" "$(dirname "$output")"
install -m 755 -s --strip-program="$arch-linux-gnu-strip" "$folder/porthole" "$root/bin"
install -D -m 644 "$manual" "$root/share/man/man1/porthole.1"
install -m 644 packaging/dist/NOTICE "$documents"
add_part porthole "$release" "commit $(git describe --always --dirty 2>/dev/null || echo unknown)" LICENSE
add_debian_parts
add_web_parts
sort -u -o "$documents/SOURCES" "$documents/SOURCES"
install -m 644 /usr/share/common-licenses/{Apache-2.0,BSD,GPL-2,GPL-3,LGPL-2.1,MPL-2.0} "$documents/licenses"

# Only files are listed, since tar would give a listed folder's mode and owner to the existing one.
find "$root" -type f -printf '%P\n' | sort |
    tar --create --gzip --file "$output" --directory "$root" --owner=0 --group=0 --numeric-owner --files-from -
cd "$(dirname "$output")"
sha256sum "${output##*/}" >"${output##*/}.sha256"

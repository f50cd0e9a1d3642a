#!/usr/bin/env bash
# Packs what `make install` has put under FOLDER/root.
#   make-deb.sh FOLDER VERSION OUTPUT.deb
set -euo pipefail
umask 022
folder=$1 version=$2 output=$3
root=$folder/root

gzip -9n "$root/usr/share/man/man1/porthole.1"
install -D -m 644 packaging/copyright "$root/usr/share/doc/porthole/copyright"

# dpkg-shlibdeps insists on this file, and reads nothing from it.
mkdir "$folder/debian" "$root/DEBIAN"
touch "$folder/debian/control"
depends=$(cd "$folder" && dpkg-shlibdeps -O root/usr/bin/porthole)

cat >"$root/DEBIAN/control" <<END
Package: porthole
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: The Porthole project
Installed-Size: $(du -sk "$root/usr" | cut -f1)
Depends: ${depends#shlibs:Depends=}
Recommends: xvfb, fluxbox, xdg-utils
Section: net
Priority: optional
Description: shows a Linux desktop in a browser
 Streams an X display, or one window, to noVNC-compatible viewers behind
 links, and lets a person take over from an agent.
END
dpkg-deb --root-owner-group --build "$root" "$output" >/dev/null

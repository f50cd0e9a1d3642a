#!/usr/bin/env bash
# Turns what fetch-libraries.sh has downloaded into a sysroot, in which only glibc is a shared library
# and every other library is an archive in /archives. CC is a compiler that is set to use that sysroot.
#   make-sysroot.sh ARCH DOWNLOADS SYSROOT
set -euo pipefail
arch=$1 downloads=$(realpath "$2") sysroot=$(realpath -m "$3")
include=$sysroot/usr/include archives=$sysroot/archives
jobs=$(nproc)
unset MAKEFLAGS CFLAGS CPPFLAGS LDFLAGS

unpack_packages() {
    mkdir -p "$archives" "$sysroot/src"
    for package in "$downloads"/*.deb; do
        dpkg-deb --extract "$package" "$sysroot"
        [[ ${package##*/} != libc6* ]] || continue
        dpkg-deb --fsys-tarfile "$package" | tar -t | sed -n '/\.a$/p' | xargs -I{} cp "$sysroot/{}" "$archives"
    done
    # Absolute links would lead to this machine's own libraries, and broken ones to shared libraries.
    find "$sysroot" -type l -lname '/*' | while read -r link; do
        ln -sfr "$sysroot$(readlink "$link")" "$link"
    done
    find "$sysroot" -xtype l -delete
}

# cmake_build TARGET OPTION...
cmake_build() {
    cmake -S . -B out -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR="$arch" \
        -DCMAKE_SYSROOT="$sysroot" -DCMAKE_LIBRARY_ARCHITECTURE="$arch-linux-gnu" \
        -DCMAKE_FIND_ROOT_PATH_MODE_{LIBRARY,INCLUDE,PACKAGE}=ONLY -DCMAKE_BUILD_TYPE=None \
        -DCMAKE_DISABLE_FIND_PACKAGE_{Git,PkgConfig}=ON "${@:2}"
    cmake --build out --parallel "$jobs" --target "$1"
}

# compile_files NAME FILE-OR-FLAG...: for a library of which the gateway calls a few files.
compile_files() {
    $CC -D_GNU_SOURCE -c "${@:2}"
    ar rcs "$archives/lib$1.a" ./*.o
}

build_libisal() {
    make -f Makefile.unx -j "$jobs" lib units='crc igzip' host_cpu="$arch" CC="$CC" DEBUG= DEBUG_nasm=
    cp bin/isa-l.a "$archives/libisal.a"
    install -D -m 644 -t "$include/isa-l" include/*.h
}

# The gateway uses its older encoders and its DES, and none of its networking.
build_libvncserver() {
    cmake_build vncserver -DBUILD_SHARED_LIBS=OFF \
        -DWITH_{LZO,JPEG,PNG,SDL,GTK,LIBSSH2,GNUTLS,OPENSSL,SYSTEMD,GCRYPT,FFMPEG,SASL}=OFF \
        -DWITH_{TIGHTVNC_FILETRANSFER,WEBSOCKETS,EXAMPLES,TESTS}=OFF
    cp out/libvncserver.a "$archives"
    install -D -m 644 -t "$include/rfb" rfb/*.h out/rfb/rfbconfig.h
}

# A server of HTTP/1 and WebSockets, with TLS, on its own poll loop.
build_libwebsockets() {
    cmake_build websockets -DDISABLE_WERROR=ON -DLWS_WITHOUT_{CLIENT,TESTAPPS}=ON \
        -DLWS_WITH_{SHARED,HTTP2,EVLIB_PLUGINS,LEJP,LEJP_CONF,SYS_SMD,CONMON}=OFF \
        -DLWS_OPENSSL_INCLUDE_DIRS="$include" \
        -DLWS_OPENSSL_LIBRARIES="$archives/libssl.a;$archives/libcrypto.a"
    cp out/lib/libwebsockets.a "$archives"
    cp -r include/libwebsockets{,.h} out/lws_config.h "$include"
}

# Its tables of keysyms, without its compiler of keymaps.
build_libxkbcommon() {
    touch config.h
    compile_files xkbcommon -DHAVE_{UNISTD_H,STRNDUP,ASPRINTF,VASPRINTF,MMAP} -I. -Iinclude \
        src/{keysym,keysym-utf,utf8,utils}.c
    cp -r include/xkbcommon "$include"
}

build_x264() {
    ./configure --host="$arch-linux-gnu" --enable-static --enable-pic --bit-depth=8 --disable-{cli,opencl}
    make -j "$jobs" libx264.a
    cp libx264.a "$archives"
    cp x264.h x264_config.h "$include"
}

# Its converter of compound text, without its input methods.
build_xcb-imdkit() {
    echo '#define XCBIMDKIT_EXPORT' >src/xcbimdkit_export.h
    compile_files xcb-imdkit src/encoding.c src/xlibi18n/*.c
    install -D -m 644 -t "$include/xcb-imdkit" src/{encoding,ximcommon,xcbimdkit_export}.h
}

unpack_packages
for description in "$downloads"/*.dsc; do
    name=$(basename "${description%_*}")
    dpkg-source --no-copy --extract "$description" "$sysroot/src/$name"
    cd "$sysroot/src/$name"
    "build_$name"
done

#!/usr/bin/env bash
# Fails if a binary needs any library but glibc's, or a glibc newer than 2.31, or is not hardened.
#   check-binary.sh BINARY
set -euo pipefail
export LC_ALL=C
facts=$(readelf --wide --dynamic --program-headers --version-info "$1")

find_faults() {
    sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p' <<<"$facts" |
        awk '!/^(lib(c|m|pthread|dl|rt)|ld-linux[-a-z0-9]*)\.so/ { print "needs " $0 }'
    sed -n 's/.*Name: \(GLIBC_[^ ]*\).*/\1/p' <<<"$facts" | sort -u |
        awk -F '[_.]' '$2 != 2 || $3 > 31 { print "needs " $0 }'
    for mark in 'Flags: NOW PIE' GNU_RELRO 'GNU_STACK.* RW '; do
        grep -q "$mark" <<<"$facts" || echo "lacks $mark"
    done
    grep -oE 'TEXTREL|RPATH|RUNPATH' <<<"$facts" | sort -u | sed 's/^/has /' || true
}

faults=$(find_faults)
if [[ -n $faults ]]; then
    printf '%s is not fit for the tarball. It:\n%s\n' "$1" "$faults" >&2
    exit 1
fi

#!/usr/bin/env bash
# Makes a self-signed certificate for development.
set -euo pipefail

usage() {
    echo "Usage: $0 [--out FOLDER] [--force] [NAME...]"
    echo "Writes cert.pem and key.pem, for these host names and addresses (default: localhost)."
}

fail() {
    echo "$0: $2" >&2
    exit "$1"
}

folder=$(dirname "$0")
force=false
names=()
while (($# > 0)); do
    case $1 in
    --out)
        (($# > 1)) || fail 2 "--out needs a folder"
        folder=$2
        shift
        ;;
    --force) force=true ;;
    -h | --help)
        usage
        exit
        ;;
    -*) fail 2 "unknown flag $1" ;;
    *) names+=("$1") ;;
    esac
    shift
done
((${#names[@]} > 0)) || names=(localhost 127.0.0.1 ::1)

alternatives=""
for name in "${names[@]}"; do
    if [[ $name =~ ^[0-9.]+$ || $name =~ ^[0-9A-Fa-f.]*:[0-9A-Fa-f.]*:[0-9A-Fa-f:.]*$ ]]; then
        alternatives+=",IP:$name"
    elif [[ $name =~ ^(\*\.)?[A-Za-z0-9_.-]+$ ]]; then
        alternatives+=",DNS:$name"
    else
        fail 2 "'$name' is not a host name or an address; leave out any scheme and port"
    fi
done

if ! $force && [[ -e $folder/key.pem || -e $folder/cert.pem ]]; then
    fail 1 "$folder has a certificate or a key already; --force replaces them"
fi
mkdir -p "$folder"
scratch=$(mktemp -d "$folder/.new-XXXXXX")
trap 'rm -rf "$scratch"' EXIT

openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -noenc -days 90 \
    -subj "/CN=Porthole development" -addext "subjectAltName=${alternatives#,}" \
    -addext "basicConstraints=critical,CA:FALSE" -addext "extendedKeyUsage=serverAuth" \
    -keyout "$scratch/key.pem" -out "$scratch/cert.pem" 2>"$scratch/log" ||
    fail 1 "openssl failed: $(cat "$scratch/log")"
chmod 600 "$scratch/key.pem"
mv "$scratch/key.pem" "$scratch/cert.pem" "$folder"
echo "Made a certificate for ${names[*]}, good for 90 days. Use it with:"
echo "  porthole serve --tls-cert $folder/cert.pem --tls-key $folder/key.pem"

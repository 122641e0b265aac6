#!/bin/sh
# Checks that the tarball, the .deb and `cargo install --git` each capture and validate away from any checkout, and
# not as root. `cargo install` sees only what is committed, and its build goes into the other two.
set -eu
cd "$(dirname "$0")/.."

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
chmod 755 "$stage"
cc examples/accumulate.c -o "$stage/app" -lOpenCL

git clone --quiet . "$stage/checkout"
CARGO_TARGET_DIR=$stage/build cargo install --quiet --locked --git "file://$stage/checkout" --root "$stage/cargo"
rm -rf "$stage/checkout" "$stage/build"

scripts/dist.sh "$stage/cargo/bin/clreplay"
mkdir "$stage/tarball"
tar -C "$stage/tarball" --strip-components=1 -xzf dist/clreplay-*.tar.gz
dpkg-deb --extract dist/clreplay_*.deb "$stage/deb"
test -s "$stage/deb/usr/share/man/man1/clreplay-capture.1.gz"
test -s "$stage/deb/usr/share/bash-completion/completions/clreplay"

as_user=
[ "$(id -u)" != 0 ] || as_user="setpriv --reuid=65534 --regid=65534 --clear-groups"
for prefix in tarball deb/usr cargo; do
    home=$stage/$prefix/home
    mkdir -m 777 "$home"
    (cd "$home" && $as_user env -i HOME="$home" PATH="$stage/$prefix/bin:/usr/bin:/bin" \
        sh -c "clreplay capture -o captured -- $stage/app && clreplay validate captured --strict")
    echo "$prefix: captures and validates"
done

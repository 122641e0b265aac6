#!/bin/sh
# Packs one release build into dist/, and prints the names: a wheel, and a tarball and a .deb with the man pages and
# shell completions.
set -eu
cd "$(dirname "$0")/.."
umask 022

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p dist

scripts/tools.sh >&2
# maturin cannot see the layer inside the executable, which needs a later C library than that does.
glibc=$(getconf GNU_LIBC_VERSION | cut -d' ' -f2)
.runtimes/tools/bin/maturin build --release --compatibility "manylinux_$(echo "$glibc" | tr . _)" --out "$stage" >&2
wheel=$(basename "$stage"/*.whl)
mv "$stage/$wheel" dist
echo "dist/$wheel"

unzip -qj "dist/$wheel" '*.data/scripts/clreplay' -d "$stage"
binary=$stage/clreplay
version=$("$binary" --version | cut -d' ' -f2)
name=clreplay-$version-$(uname -m)-linux
root=$stage/$name
share=$root/share

install -D "$binary" "$root/bin/clreplay"
mkdir -p "$share/man/man1" "$share/doc/clreplay" "$share/bash-completion/completions" \
    "$share/zsh/vendor-completions" "$share/fish/vendor_completions.d"
"$binary" manual "$share/man/man1"
gzip -9n "$share"/man/man1/*.1
"$binary" completions bash > "$share/bash-completion/completions/clreplay"
"$binary" completions zsh > "$share/zsh/vendor-completions/_clreplay"
"$binary" completions fish > "$share/fish/vendor_completions.d/clreplay.fish"
cp -r README.md LICENSE-MIT LICENSE-APACHE docs "$share/doc/clreplay"
tar -C "$stage" --owner=0 --group=0 -czf "dist/$name.tar.gz" "$name"
echo "dist/$name.tar.gz"

if ! command -v dpkg-deb >/dev/null; then
    echo "dpkg-deb is missing, so there is no .deb." >&2
    exit 0
fi
architecture=$(dpkg --print-architecture)
mkdir -p "$stage/deb/DEBIAN"
mv "$root" "$stage/deb/usr"
cp LICENSE-MIT "$stage/deb/usr/share/doc/clreplay/copyright"
cat > "$stage/deb/DEBIAN/control" <<CONTROL
Package: clreplay
Version: $version
Architecture: $architecture
Maintainer: The clreplay developers
Section: devel
Priority: optional
Depends: libc6 (>= $glibc), libgcc-s1
Recommends: ocl-icd-libopencl1 | libopencl1, clang, oclgrind
Suggests: pocl-opencl-icd
Description: capture, replay and validate OpenCL kernel dispatches
 clreplay lifts a kernel dispatch out of an unmodified OpenCL application,
 replays it alone on any device, and checks each output by hash and by tolerance.
CONTROL
dpkg-deb --root-owner-group --build "$stage/deb" "dist/clreplay_${version}_$architecture.deb" >/dev/null
echo "dist/clreplay_${version}_$architecture.deb"

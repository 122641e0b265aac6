#!/bin/sh
# Packs one release build for Windows into dist/, and prints the names: a wheel, and a zip with the manual.
set -eu
cd "$(dirname "$0")/../.."

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p dist

scripts/tools.sh >&2
. scripts/windows/target.sh
.runtimes/tools/bin/maturin build --release --target $target --out "$stage" >&2
wheel=$(basename "$stage"/*.whl)
mv "$stage/$wheel" dist
echo "dist/$wheel"

name=$(echo "$wheel" | cut -d - -f 1,2)-x86_64-windows
unzip -qj "dist/$wheel" '*.data/scripts/clreplay.exe' -d "$stage/$name"
cp -r README.md LICENSE-MIT LICENSE-APACHE docs "$stage/$name"
(cd "$stage" && zip -qr "$name.zip" "$name")
mv "$stage/$name.zip" dist
echo "dist/$name.zip"

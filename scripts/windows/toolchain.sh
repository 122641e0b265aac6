#!/bin/sh
# Gives cargo what it needs to build for Windows: rustup's standard library, or else one that is built into .runtimes/
# from conda-forge's copy of its source. Prints the flags that rustc then needs, if any.
set -eu

target=x86_64-pc-windows-gnu
[ ! -d "$(rustc --print target-libdir --target $target)" ] || exit 0
if ! command -v micromamba >/dev/null; then
    rustup target add $target >&2
    exit
fi

version=$(rustc --version | cut -d ' ' -f 2)
root=$(cd "$(dirname "$0")/../.." && pwd)/.runtimes/windows/rust-$version
if [ ! -d "$root/sysroot" ]; then
    # Outside the checkout, whose configuration and workspace are not meant for it.
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    cd "$work"
    micromamba create --quiet --yes --no-deps --prefix "$work/source" --override-channels --channel conda-forge \
        "rust-src=$version" >&2
    cargo init --quiet --lib --vcs none --name empty empty
    RUSTC_BOOTSTRAP=1 __CARGO_TESTS_ONLY_SRC_ROOT="$work/source/lib/rustlib/src/rust/library" \
        cargo build --release -Zbuild-std=std,test --target $target --manifest-path empty/Cargo.toml --target-dir built >&2

    mkdir -p "sysroot/lib/rustlib/$target/lib" "$root"
    rm built/$target/release/deps/libempty-*
    cp built/$target/release/deps/*.rlib built/$target/release/deps/*.rmeta "sysroot/lib/rustlib/$target/lib"
    mv sysroot "$root"
fi
echo "--sysroot=$root/sysroot"

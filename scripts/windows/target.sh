# Source this to let cargo build for Windows. The standard library is rustup's, or where that has none, it is built
# into .runtimes/ from conda-forge's copy of its source.
# shellcheck shell=sh

target=x86_64-pc-windows-gnu

build_sysroot() (
    version=$(rustc --version | cut -d ' ' -f 2)
    # Outside the checkout, whose configuration and workspace are not meant for it.
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    cd "$work"
    micromamba create --quiet --yes --no-deps --prefix "$work/source" --override-channels --channel conda-forge \
        "rust-src=$version"
    cargo init --quiet --lib --vcs none empty
    RUSTC_BOOTSTRAP=1 __CARGO_TESTS_ONLY_SRC_ROOT="$work/source/lib/rustlib/src/rust/library" cargo build --release \
        -Zbuild-std=std,test --target $target --manifest-path empty/Cargo.toml --target-dir built

    libraries=sysroot/lib/rustlib/$target/lib
    mkdir -p $libraries "$(dirname "$1")"
    cp built/$target/release/deps/*.rlib built/$target/release/deps/*.rmeta $libraries
    # The linker asks for these two, which are empty on this processor.
    for object in rsbegin rsend; do
        x86_64-w64-mingw32-gcc -c -x c /dev/null -o $libraries/$object.o
    done
    mv sysroot "$1"
)

sysroot=$PWD/.runtimes/windows/rust-$(rustc --version | cut -d ' ' -f 2)
if [ ! -d "$(rustc --print target-libdir --target $target)" ] && [ ! -d "$sysroot" ]; then
    timeout 300 rustup target add $target >&2 || build_sysroot "$sysroot" >&2
fi
if [ -d "$sysroot" ]; then
    export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUSTFLAGS="--sysroot=$sysroot"
    export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUSTDOCFLAGS="--sysroot=$sysroot"
fi

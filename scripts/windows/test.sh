#!/bin/sh
# Cross-builds for Windows, runs the tests under Wine, and exchanges captures with Linux: test.sh [quick]
set -eu
cd "$(dirname "$0")/../.."

scripts/setup.sh windows
. scripts/windows/target.sh
. scripts/windows/wine.sh
stage=$(mktemp -d)
trap 'wineserver --kill; rm -rf "$stage"' EXIT
export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=wine CLREPLAY_TEST_KEEP="$stage/from-windows"

if [ "${1:-}" = quick ]; then
    cargo test --locked --workspace --target $target --test windows -- quick_
else
    cargo test --locked --workspace --target $target
fi

# Linux has the same runtime, and so all its features.
scripts/runtimes.sh
cargo build --locked
make --silent --jobs 2 --directory tests/corpus OUT="$PWD/target/tmp/corpus"
executable=$PWD/target/$target/debug/clreplay.exe
export OCL_ICD_VENDORS="$PWD/.runtimes/vendors/intel/" PATH="$PWD/target/debug:$PWD/target/tmp/corpus:$PATH"
export CLREPLAY_SOURCE_STORE="$stage/sources"
unset OCL_ICD_FILENAMES
cd "$stage"

cases="cases/include_dir cases/image_3d cases/usm_interior"
if [ "${1:-}" != quick ]; then
    cases=$(for program in cases memory programs order; do $program --list | sed "s|^|$program/|"; done)
fi
for case in $cases; do
    # 77 is the status of a case that the runtime cannot run.
    TMPDIR=$stage clreplay capture -k target --count all -o "from-linux/$case" -- "${case%/*}" "${case#*/}" >log 2>&1 ||
        [ $? = 77 ] || { cat log; exit 1; }
done

# Headers with names that Windows cannot hold, or cannot tell apart.
mkdir con Sub sub
number=0
for header in aux.h con/a.h 'why?.h' Case.h case.h Sub/a.h sub/b.h; do
    number=$((number + 1))
    echo "a[$number] = $number;" > "$header"
    echo "#include \"$header\""
done > includes
(echo 'kernel void target(global int *a) {' && cat includes && echo '}') > names.cl
clreplay run names.cl --global 1 --arg a=zeros:8 -o from-linux/names >/dev/null

# validate_with CLREPLAY CAPTURES. A device binary without its source runs only on the system that made it.
validate_with() {
    grep -rl --include capture.json '"binary"' "$2" | while read -r manifest; do
        status=0
        $1 validate "$(dirname "$manifest")" >log 2>&1 || status=$?
        if [ $status != 3 ] || ! grep -q 'holds only a device binary' log; then
            cat log
            exit 1
        fi
        echo "$(dirname "$manifest"): holds only a binary, and says so"
        rm -r "$(dirname "$manifest")"
    done
    $1 validate "$2"
}

on_windows() {
    wine "$executable" "$@"
}

validate_with clreplay from-windows
validate_with on_windows from-linux

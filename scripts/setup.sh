#!/bin/sh
# Installs the Debian packages that are missing for a purpose: setup.sh demo|dist|test|windows
set -eu

packages="clang gcc libc6-dev make ocl-icd-opencl-dev pocl-opencl-icd"
if [ "$1" != demo ]; then
    packages="$packages git python3-venv unzip"
fi
if [ "$1" = dist ] || [ "$1" = windows ]; then
    packages="$packages gcc-mingw-w64-x86-64-win32 zip"
fi
if [ "$1" = windows ]; then
    packages="$packages wine wine64"
    optional="clang-15 llvm-spirv-15"
fi
if [ "$1" = test ]; then
    packages="$packages lcov zip oclgrind valgrind ffmpeg clpeak libclblast1"
    packages="$packages python3-numpy python3-pil python3-pyopencl python3-opencv"
    # Not every release has these. The tests that need them say when they are skipped.
    optional="clang-15 llvm-spirv-15 chromium"
fi

if ! command -v cargo >/dev/null; then
    echo "error: cargo is missing. Install Rust with rustup, and run this again." >&2
    exit 1
fi
if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu, so nothing is installed. You need your system's equivalents of:" >&2
    echo "  $packages" >&2
    echo 'int main(void) { return clUnloadPlatformCompiler(0); }' |
        cc -DCL_TARGET_OPENCL_VERSION=120 -include CL/cl.h -x c - -o /dev/null -lOpenCL
    exit
fi

missing() {
    for package in "$@"; do
        dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' || echo "$package"
    done
}

offered() {
    for package in "$@"; do
        if apt-cache policy "$package" 2>/dev/null | grep -q 'Candidate: [0-9]'; then echo "$package"; fi
    done
}

# shellcheck disable=SC2046,SC2086 # The lists are split into words on purpose.
{
    [ -n "$(missing $packages $(offered ${optional:-}))" ] || exit 0
    sudo=
    if [ "$(id -u)" != 0 ]; then
        sudo=sudo
        command -v sudo >/dev/null || {
            echo "error: as root, run: apt-get install" $(missing $packages) >&2
            exit 1
        }
    fi
    $sudo apt-get update
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        $(missing $packages $(offered ${optional:-}))
}

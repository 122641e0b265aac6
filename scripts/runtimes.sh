#!/bin/sh
# Installs into .runtimes/ what the tests use beyond Debian's packages: Intel's CPU runtime, CUDA's loader, and
# pyopencl's wheel with its bundled loader. Each comes from its makers' own Python package.
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)/.runtimes
packages="intel-opencl-rt==2026.* intel-cmplr-lib-rt==2026.* nvidia-cuda-opencl pyopencl"
[ "$(cat "$root/installed" 2>/dev/null)" != "$packages" ] || exit 0
if [ "$(uname -m)" != x86_64 ]; then
    echo "Intel's runtime needs x86-64; the tests that use it will be skipped." >&2
    exit 0
fi

/usr/bin/python3 -m venv "$root/python"
set -f
# shellcheck disable=SC2086 # The list is split into words on purpose.
"$root/python/bin/pip" install --quiet --disable-pip-version-check $packages

mkdir -p "$root/vendors/intel"
find "$root/python" -name 'libintelocl.so' | head -n 1 > "$root/vendors/intel/intel.icd"
ln -sfn "$(dirname "$(find "$root/python" -path '*/nvidia/*' -name 'libOpenCL.so.1' | head -n 1)")" "$root/cuda-loader"
echo "$packages" > "$root/installed"

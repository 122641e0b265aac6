# Source this to set up a Wine of its own in .runtimes/, with Intel's CPU runtime and a clang, and the tests' programs.
# Both come from their makers' Python packages; the clang is the one inside Zig.
# shellcheck shell=sh

windows=$PWD/.runtimes/windows
export WINEPREFIX="$windows/wine" WINEDEBUG=-all WINEDLLOVERRIDES='opencl=n;mscoree,mshtml=' LC_ALL=C.UTF-8
export WINEPATH="Z:$windows/intel;Z:$windows/clang" CLREPLAY_TEST_PROGRAMS="$PWD/target/windows/programs"
packages="intel-opencl-rt==2026.* intel-cmplr-lib-rt==2026.* ziglang==0.17.*"

install_into_wine() (
    rm -rf "$WINEPREFIX" "$windows/wheels" "$windows/intel" "$windows/clang"
    scripts/tools.sh
    set -f
    # shellcheck disable=SC2086 # The list is split into words on purpose.
    .runtimes/tools/bin/pip download --quiet --disable-pip-version-check --platform win_amd64 --only-binary=:all: \
        --dest "$windows/wheels" $packages
    set +f

    cd "$windows"
    for wheel in wheels/intel_opencl_rt-* wheels/intel_cmplr_lib_rt-* wheels/tbb-*; do
        unzip -qj "$wheel" '*/Library/bin/*' -d intel
    done
    unzip -qj wheels/ziglang-* ziglang/zig.exe -d clang
    mkdir clang/include
    cp "$(clang -print-resource-dir)"/include/opencl-c*.h clang/include
    cp "$CLREPLAY_TEST_PROGRAMS/clang.exe" clang
    rm -r wheels

    wineboot --init
    cp "$CLREPLAY_TEST_PROGRAMS/bcryptprimitives.dll" "$WINEPREFIX/drive_c/windows/system32"
    cp intel/OpenCL.dll "$WINEPREFIX/drive_c/windows/system32/opencl.dll"
    wine reg add 'HKLM\SOFTWARE\Khronos\OpenCL\Vendors' /v "Z:$windows/intel/intelocl64.dll" /t REG_DWORD /d 0 /f
    wineserver --wait
    echo "$packages" > installed
)

make --silent --jobs 2 --directory tests/windows/programs OUT="$CLREPLAY_TEST_PROGRAMS"
if [ "$(cat "$windows/installed" 2>/dev/null)" != "$packages" ]; then
    install_into_wine >&2
fi

# Wine's own processes start now, or they would inherit a test's pipes. They stay until `wineserver --kill`.
wineserver --persistent || true
wineboot </dev/null >/dev/null 2>&1

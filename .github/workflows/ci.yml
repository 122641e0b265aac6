name: ci
on: [push, pull_request]
permissions:
  contents: read
jobs:
  ci:
    runs-on: ubuntu-latest
    container: rust:1.95-bookworm
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: rustup component add clippy rustfmt && git config --global --add safe.directory '*'
      - run: .ci/run
  windows-programs:
    runs-on: ubuntu-latest
    container: rust:1.95-bookworm
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - run: scripts/setup.sh windows && make -C tests/windows/programs OUT="$PWD/programs"
      - uses: actions/upload-artifact@v4
        with:
          name: windows-programs
          path: |
            programs/*.exe
            programs/plugin.dll
            programs/*.spv
            !programs/clang.exe
  windows:
    needs: windows-programs
    runs-on: windows-latest
    timeout-minutes: 60
    env:
      CLREPLAY_TEST_PROGRAMS: ${{ github.workspace }}\programs
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: windows-programs
          path: programs
      - name: Install Intel's CPU runtime
        run: |
          pip install --prefix "$env:RUNNER_TEMP\intel" "intel-opencl-rt==2026.*" "intel-cmplr-lib-rt==2026.*"
          $folder = "$env:RUNNER_TEMP\intel\Library\bin"
          reg add HKLM\SOFTWARE\Khronos\OpenCL\Vendors /v "$folder\intelocl64.dll" /t REG_DWORD /d 0 /f
          Add-Content $env:GITHUB_PATH $folder
      - run: cargo clippy --workspace --all-targets --locked -- -D warnings
      - run: cargo test --workspace --locked
  action:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: ./
        with:
          working-directory: examples/blur
          baseline: baseline
          build: cc app.c -o app -lOpenCL
          app: ./app

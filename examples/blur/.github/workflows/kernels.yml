name: kernels
on: [push, pull_request]
jobs:
  validate:
    # The runner needs clreplay, a C compiler, clang and an OpenCL device.
    runs-on: self-hosted
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    steps:
      - uses: actions/checkout@v4
      - run: cc app.c -o app -lOpenCL
      - run: clreplay validate baseline --device cpu --strict --shard ${{ matrix.shard }}/2 --junit report.xml --html report.html --app ./app
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: report-${{ matrix.shard }}
          path: report.*

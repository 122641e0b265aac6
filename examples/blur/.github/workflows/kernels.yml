name: kernels
on: [push, pull_request]
permissions:
  contents: read
jobs:
  validate:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    steps:
      - uses: actions/checkout@v4
      # The variable holds the owner/name of clreplay's repository. With that written out, one step does for these two:
      #   uses: owner/name@<commit>
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.CLREPLAY_REPOSITORY }}
          path: .clreplay
      - uses: ./.clreplay
        with:
          baseline: baseline
          build: cc app.c -o app -lOpenCL
          app: ./app
          flags: --device cpu --strict --shard ${{ matrix.shard }}/2
          report-name: report-${{ matrix.shard }}

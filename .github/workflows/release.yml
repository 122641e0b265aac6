# Builds the packages of a tag, tries them, and keeps them as an artifact. It publishes nothing.
name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  packages:
    runs-on: ubuntu-latest
    # The packages need the C library of this system, or a later one.
    container: rust:1.95-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory '*'
      - name: Check that the tag is the version
        run: test "$GITHUB_REF_NAME" = "v$(cargo pkgid clreplay | sed 's/.*[@#]//')"
      - run: scripts/setup.sh dist
      - run: scripts/check-packages.sh
      - uses: mamba-org/setup-micromamba@v2
      - run: scripts/windows/check-packages.sh
      - uses: actions/upload-artifact@v4
        with:
          name: clreplay-${{ github.ref_name }}
          path: |
            dist/*.whl
            dist/*.tar.gz
            dist/*.deb
            dist/*.zip
          if-no-files-found: error

#!/bin/sh
# Makes the packages for Windows in dist/, and tries both under Wine. The Python there is conda-forge's.
set -eu
cd "$(dirname "$0")/../.."

scripts/setup.sh windows
. scripts/windows/wine.sh
stage=$(mktemp -d)
trap 'wineserver --kill; rm -rf "$stage"' EXIT

scripts/windows/dist.sh > "$stage/packages"
unzip -q "$(grep '\.zip$' "$stage/packages")" -d "$stage/zip"
CONDA_OVERRIDE_WIN=10 micromamba create --quiet --yes --prefix "$stage/python" --platform win-64 --override-channels \
    --channel conda-forge python=3.11
# Later versions of numpy need functions that Wine 8 lacks.
.runtimes/tools/bin/pip download --quiet --disable-pip-version-check --platform win_amd64 --python-version 3.11 \
    --only-binary=:all: --dest "$stage/wheels" 'numpy<2' pip pytest colorama
cp "$(grep '\.whl$' "$stage/packages")" "$stage/wheels"
cp -r examples "$CLREPLAY_TEST_PROGRAMS/app.exe" tests/windows/try_package.py "$stage"
cd "$stage"

wine zip/*/clreplay.exe capture -o captured -- app
wine zip/*/clreplay.exe validate captured --strict
echo "zip: captures and validates"

# Under Wine, Python takes only pipes for its streams.
python() {
    echo | { wine python/python.exe "$@" 2>&1 && echo succeeded; } | cat > log
    [ "$(tail -n 1 log)" = succeeded ] || { cat log; exit 1; }
}
python "$(echo wheels/pip-*)/pip" install --no-index --find-links wheels clreplay pytest
python -m clreplay validate captured --strict
python -m pytest -p no:cacheprovider try_package.py --clreplay captured
echo "wheel: runs the command, the package and the plugin"

#!/bin/sh
# Installs into .runtimes/tools what builds, lints and tests the Python package, and actionlint if micromamba is here.
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)/.runtimes/tools
packages="maturin==1.* mypy==2.5.* numpy pytest pytest-xdist pyyaml ruff==0.17.*"
if [ "$(cat "$root/installed" 2>/dev/null)" != "$packages" ]; then
    /usr/bin/python3 -m venv "$root"
    set -f
    # shellcheck disable=SC2086 # The list is split into words on purpose.
    "$root/bin/pip" install --quiet --disable-pip-version-check $packages
    echo "$packages" > "$root/installed"
fi

if [ ! -x "$root/bin/actionlint" ] && command -v micromamba >/dev/null; then
    micromamba create --quiet --yes --prefix "$root/conda" --override-channels --channel conda-forge actionlint
    ln -sf ../conda/bin/actionlint "$root/bin/actionlint"
fi

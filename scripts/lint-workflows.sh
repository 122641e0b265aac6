#!/bin/sh
# Runs actionlint on our workflows, and on the example project's, with the action where that expects it.
set -eu
cd "$(dirname "$0")/.."

if ! command -v actionlint >/dev/null; then
    echo "skipped the workflows: needs actionlint, or micromamba to install it" >&2
    [ -z "${CI:-}" ]
    exit
fi
actionlint

project=$(mktemp -d)
trap 'rm -rf "$project"' EXIT
cp -r examples/blur/.github "$project"
mkdir "$project/.git" "$project/.clreplay"
cp action.yml "$project/.clreplay"
cd "$project"
actionlint

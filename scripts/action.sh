#!/bin/bash
# The steps of action.yml: action.sh prepare|install|gate
set -euo pipefail
sources=$(cd "$(dirname "$0")/.." && pwd)

prepare() {
    "$sources/scripts/setup.sh" demo
    echo "$RUNNER_TEMP/clreplay/bin" >> "$GITHUB_PATH"

    # An action comes without its commit, so the key is of its files, and of the system that they are built for.
    cd "$sources"
    local key
    key=$(find . /etc/os-release \( -name .git -o -name target -o -name .runtimes \) -prune -o -xtype f -print0 |
        sort -z | xargs -0 sha256sum | sha256sum)
    echo "key=clreplay-$(uname -m)-${key%% *}" >> "$GITHUB_OUTPUT"
}

install() {
    # From here, cargo sees neither the configuration nor the toolchain file of the project under test.
    cp -r "$sources/." "$RUNNER_TEMP/clreplay-sources"
    cd "$RUNNER_TEMP/clreplay-sources"
    cargo install --locked --force --path . --root "$RUNNER_TEMP/clreplay"
}

gate() {
    # GitHub does not insist on a required input.
    if [ -z "$GATE_BASELINE" ]; then
        echo "::error::the input \`baseline\` is missing; name the folder of captures"
        exit 2
    fi
    bash -eo pipefail -c "$GATE_BUILD"

    # The flags may be quoted and span lines, and a pattern among them is one for kernels.
    set -f
    eval "set -- ${GATE_FLAGS//$'\n'/ }"
    if [ -n "$GATE_APP" ]; then
        set -- "$@" --app bash -eo pipefail -c "$GATE_APP"
    fi
    clreplay validate "$GATE_BASELINE" --html "$GATE_REPORTS/report.html" --junit "$GATE_REPORTS/report.xml" "$@"
}

"$1"

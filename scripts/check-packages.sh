#!/bin/sh
# Makes the packages in dist/, and checks that every way to install clreplay captures and validates, away from any
# checkout and not as root. The ways that compile see only what is committed, and make debug builds to save time.
set -eu
cd "$(dirname "$0")/.."

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
chmod 755 "$stage"
cc examples/accumulate.c -o "$stage/app" -lOpenCL
git clone --quiet . "$stage/checkout"

install_with_pip() {
    /usr/bin/python3 -m venv "$stage/$1"
    "$stage/$1/bin/pip" install --quiet --disable-pip-version-check "$2"
    test "$("$stage/$1/bin/pip" freeze | sed 's/[ =].*//' | xargs)" = "clreplay numpy"
    "$stage/$1/bin/python" -I -c 'import clreplay'
}

# A folder that cargo takes in place of the registry, with our packages beside those that they need.
install_from_crates() (
    cd "$stage/checkout"
    cargo package --quiet --locked --workspace --no-verify
    cargo vendor --quiet --locked "$stage/registry" >/dev/null
    for crate in "$CARGO_TARGET_DIR"/package/*.crate; do
        tar -C "$stage/registry" -xzf "$crate"
        printf '{"files": {}, "package": "%s"}' "$(sha256sum < "$crate" | cut -d' ' -f1)" \
            > "$stage/registry/$(basename "$crate" .crate)/.cargo-checksum.json"
    done

    cd "$stage"
    rm -rf checkout
    mkdir cargo-home
    printf '[source]\ncrates-io.replace-with = "ours"\nours.directory = "%s"\n' "$stage/registry" > cargo-home/config.toml
    CARGO_HOME=$stage/cargo-home cargo install --quiet --locked --offline --debug --root "$stage/crates" clreplay
)

scripts/dist.sh > "$stage/packages"
mkdir "$stage/tarball"
tar -C "$stage/tarball" --strip-components=1 -xzf "$(grep '\.tar\.gz$' "$stage/packages")"
dpkg-deb --extract "$(grep '\.deb$' "$stage/packages")" "$stage/deb"
test -s "$stage/deb/usr/share/man/man1/clreplay-capture.1.gz"
test -s "$stage/deb/usr/share/bash-completion/completions/clreplay"
install_with_pip wheel "$(grep '\.whl$' "$stage/packages")"

export CARGO_TARGET_DIR="$stage/build" CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_DEBUG=false
export MATURIN_PEP517_ARGS="--profile dev"
cargo install --quiet --locked --debug --git "file://$stage/checkout" --root "$stage/cargo-git"
install_with_pip pip-git "git+file://$stage/checkout"
install_from_crates
rm -rf "$stage/build" "$stage/registry"

as_user=
[ "$(id -u)" != 0 ] || as_user="setpriv --reuid=65534 --regid=65534 --clear-groups"
run_in() {
    mkdir -p "$stage/$1/home"
    chmod 777 "$stage/$1/home"
    (cd "$stage/$1/home" && $as_user env -i HOME="$PWD" PATH=/usr/bin:/bin sh -c "$2")
}

for prefix in tarball deb/usr wheel cargo-git pip-git crates; do
    run_in "$prefix" "PATH=$stage/$prefix/bin:\$PATH
        clreplay capture -o captured -- $stage/app && clreplay validate captured --strict"
    echo "$prefix: captures and validates"
done

# The package must find its executable though that is not on the path.
mkdir "$stage/tests"
git archive HEAD docs examples python/tests | tar -C "$stage/tests" -x
for prefix in wheel pip-git; do
    "$stage/$prefix/bin/pip" install --quiet --disable-pip-version-check pytest pytest-xdist
    run_in "$prefix" "$stage/$prefix/bin/python -m pytest -q -p no:cacheprovider $stage/tests/python/tests/test_manual.py"
    echo "$prefix: runs the manual's Python and the plugin"
done

//! Builds the layer into the shared library that this crate carries, as `cargo install` ships only an executable.
//!
//! It is linked here and not by rustc, to choose its symbols and how they are bound. So is the signpost to it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const API: &str = "../layer/src/boundary/api.rs";
/// What the layer is made from, relative to the workspace.
const INPUTS: [&str; 7] =
    ["capture/layer", "capture/protocol", "compare/src", "format/src", "reflect/src", "Cargo.toml", "Cargo.lock"];
const OPENCL_VERSIONS: [&str; 8] = ["1.0", "1.1", "1.2", "2.0", "2.1", "2.2", "3.0", "3.1"];

fn main() {
    for input in INPUTS {
        println!("cargo::rerun-if-changed=../../{input}");
    }
    let out = PathBuf::from(variable("OUT_DIR"));
    let release = variable("PROFILE") == "release";

    let archive = build_archive(&out, if release { "layer" } else { "layer-debug" });
    link(&archive, &out, release);
    link_signpost(&out);
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("cargo sets {name}"))
}

fn run(command: &mut Command) {
    let status = command.status().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    assert!(status.success(), "{command:?} failed");
}

fn build_archive(out: &Path, profile: &str) -> PathBuf {
    let target = variable("TARGET");
    let folder = out.join("target");

    let mut cargo = Command::new(variable("CARGO"));
    cargo.args(["build", "--locked", "--package", "clreplay-layer", "--profile", profile, "--target", &target]);
    cargo.arg("--target-dir").arg(&folder);
    cargo.env("CARGO_BUILD_BUILD_DIR", &folder);
    // The outer build has compiled zstd's C code already.
    let zstd = format!("target.'{target}'.zstd");
    cargo.args(["--config", &format!("{zstd}.rustc-link-lib = ['static=zstd']")]);
    cargo.args(["--config", &format!("{zstd}.rustc-link-search = [{:?}]", variable("DEP_ZSTD_ROOT"))]);
    // Lints, coverage and sanitizers are for the outer build. None of them belongs inside an application.
    for name in ["RUSTC_WORKSPACE_WRAPPER", "CLIPPY_ARGS", "RUSTFLAGS", "CARGO_ENCODED_RUSTFLAGS"] {
        cargo.env_remove(name);
    }
    run(&mut cargo);

    folder.join(target).join(profile).join("libclreplay_layer.a")
}

fn linker_of(library: &Path) -> Command {
    let mut linker = Command::new(env::var("RUSTC_LINKER").unwrap_or("cc".into()));
    linker.args(["-shared", "-o"]).arg(library);
    linker
}

fn link(archive: &Path, out: &Path, release: bool) {
    let exports = exports();
    let script = out.join("versions.map");
    // A symbol without a version serves an application whichever version it asks for.
    fs::write(&script, format!("{{ global: {}; local: *; }};\n", exports.join("; "))).expect("OUT_DIR is writable");

    let mut linker = linker_of(&out.join("libclreplay_layer.so"));
    for name in &exports {
        linker.arg(format!("-Wl,--undefined={name}"));
    }
    linker.arg(archive);
    linker.arg("-Xlinker").arg(format!("--version-script={}", script.display()));
    // A static unwinder leaves the choice of libgcc_s to the application. Calls may arrive after a loader unloads us.
    linker.args(["-static-libgcc", "-Wl,-z,nodelete,-z,defs,-Bsymbolic,--gc-sections,--as-needed"]);
    linker.arg(if release { "-s" } else { "-Wl,--strip-debug" });
    linker.args(["-lpthread", "-ldl", "-lm"]);
    run(&mut linker);
}

/// Links a library with a loader's versions and no code, which needs first the layer and then the real loader.
fn link_signpost(out: &Path) {
    const NO_CODE: [&str; 6] = ["-nostdlib", "-x", "c", "/dev/null", "-x", "none"];

    // The launcher writes the loader's path over this name.
    let blank = "@".repeat(1024);
    println!("cargo::rustc-env=BLANK_FOR_THE_LOADER={blank}");
    run(linker_of(&out.join("libblank.so")).args(NO_CODE).arg(format!("-Wl,-soname,{blank}")));

    let script = out.join("signpost.map");
    let versions = OPENCL_VERSIONS.map(|version| format!("OPENCL_{version} {{}};\n"));
    fs::write(&script, versions.concat()).expect("OUT_DIR is writable");

    let mut linker = linker_of(&out.join("signpost.so"));
    linker.args(NO_CODE).arg("-L").arg(out);
    linker.arg("-Xlinker").arg(format!("--version-script={}", script.display()));
    // The loader stays for as long as the layer, which calls it.
    linker.args(["-Wl,-z,nodelete,-z,noexecstack,--no-as-needed", "-lclreplay_layer", "-lblank"]);
    run(&mut linker);
}

fn exports() -> Vec<String> {
    let mut exports = ["clGetLayerInfo", "clInitLayer", "clInitLayerWithProperties", "dlsym", "__asan_default_options"]
        .map(String::from)
        .to_vec();
    for line in fs::read_to_string(API).expect(API).lines() {
        if let Some((version, name)) = version_and_name(line)
            && !version.is_empty()
        {
            exports.push(name.into());
        }
    }
    exports
}

/// Reads a line that starts like `"1.0" clFlush(`.
fn version_and_name(line: &str) -> Option<(&str, &str)> {
    let (head, _parameters) = line.trim().strip_prefix('"')?.split_once('(')?;
    head.split_once("\" ")
}

//! Builds the layer into the shared library that this crate carries, as `cargo install` ships only an executable.
//!
//! It is linked here and not by rustc, to choose its symbols and how they are bound. So is the signpost to it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const API: &str = "src/boundary/api.rs";
/// The crates of ours that the layer is made from.
const CRATES: [&str; 5] = ["layer", "compare", "format", "protocol", "reflect"];
const OPENCL_VERSIONS: [&str; 8] = ["1.0", "1.1", "1.2", "2.0", "2.1", "2.2", "3.0", "3.1"];

fn main() {
    let out = PathBuf::from(variable("OUT_DIR"));
    let release = variable("PROFILE") == "release";

    let archive = build_archive(&out, release);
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

/// Where a crate's sources are: in a checkout, or wherever cargo has unpacked its package.
fn folder_of(name: &str) -> PathBuf {
    variable(&format!("DEP_CLREPLAY_LAYER_{}", name.to_uppercase())).into()
}

fn depend_on(path: &Path) {
    println!("cargo::rerun-if-changed={}", path.display());
}

fn toml_string(path: impl AsRef<Path>) -> String {
    let text = path.as_ref().display().to_string();
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// Writes a project around the layer, of the very sources and versions that the outer build has. Returns its manifest.
fn write_project(out: &Path) -> PathBuf {
    let project = out.join("archive");
    fs::create_dir_all(&project).expect("OUT_DIR is writable");
    fs::write(project.join("lib.rs"), "extern crate clreplay_layer;\n").expect("OUT_DIR is writable");

    let mut manifest = include_str!("archive.toml").to_owned();
    manifest += "\n[dependencies]\n";
    for name in CRATES {
        let folder = folder_of(name);
        depend_on(&folder.join("src"));
        depend_on(&folder.join("Cargo.toml"));
        manifest += &format!("clreplay-{name} = {{ path = {} }}\n", toml_string(&folder));
        // The others are what a packaged layer asks the registry for.
        if name == "layer" {
            manifest += "\n[patch.crates-io]\n";
        }
    }
    fs::write(project.join("Cargo.toml"), manifest).expect("OUT_DIR is writable");

    if let Some(lock) = outer_lock(out) {
        depend_on(&lock);
        fs::write(project.join("Cargo.lock"), fs::read(lock).expect("it was just read")).expect("OUT_DIR is writable");
    }
    project.join("Cargo.toml")
}

/// The lock file of the project that is being built, or else the one that this crate came with.
fn outer_lock(out: &Path) -> Option<PathBuf> {
    let own_folder = PathBuf::from(variable("CARGO_MANIFEST_DIR"));
    let mut locks = out.ancestors().chain(own_folder.ancestors()).map(|folder| folder.join("Cargo.lock"));
    locks.find(|lock| fs::read_to_string(lock).is_ok_and(|text| text.contains("clreplay-layer")))
}

fn build_archive(out: &Path, release: bool) -> PathBuf {
    let target = variable("TARGET");
    let folder = out.join("target");
    let (profile, profile_folder) = if release { ("release", "release") } else { ("dev", "debug") };

    let mut cargo = Command::new(variable("CARGO"));
    cargo.args(["build", "--profile", profile, "--target", &target]);
    cargo.arg("--manifest-path").arg(write_project(out));
    cargo.arg("--target-dir").arg(&folder);
    cargo.env("CARGO_BUILD_BUILD_DIR", &folder);
    // The outer build has compiled zstd's C code already.
    let zstd = format!("target.'{target}'.zstd");
    cargo.args(["--config", &format!("{zstd}.rustc-link-lib = ['static=zstd']")]);
    cargo.args(["--config", &format!("{zstd}.rustc-link-search = [{}]", toml_string(variable("DEP_ZSTD_ROOT")))]);
    // Lints, coverage and sanitizers are for the outer build. None of them belongs inside an application.
    for name in ["RUSTC_WORKSPACE_WRAPPER", "CLIPPY_ARGS", "RUSTFLAGS", "CARGO_ENCODED_RUSTFLAGS"] {
        cargo.env_remove(name);
    }
    run(&mut cargo);

    folder.join(target).join(profile_folder).join("libclreplay_archive.a")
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
    for line in fs::read_to_string(folder_of("layer").join(API)).expect(API).lines() {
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

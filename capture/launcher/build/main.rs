//! Builds the layer into the shared library that this crate carries, as `cargo install` ships only an executable.

mod cargo;
mod elf;

use cargo::{folder_of, run, variable};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// The crates of ours that the layer is made from.
const CRATES: [&str; 5] = ["layer", "compare", "format", "protocol", "reflect"];
/// Names a folder in which to build the layer. Without one, clippy, `cargo check` and a build each make it anew.
const SHARED_FOLDER: &str = "CLREPLAY_LAYER_TARGET_DIR";

fn main() {
    let out = PathBuf::from(variable("OUT_DIR"));
    let release = variable("PROFILE") == "release";

    if variable("CARGO_CFG_TARGET_OS") == "windows" {
        let library = build(&out, "cdylib", release).join("clreplay_archive.dll");
        fs::copy(library, out.join("clreplay_layer.dll")).expect("OUT_DIR is writable");
    } else {
        let archive = build(&out, "staticlib", release).join("libclreplay_archive.a");
        elf::link(&archive, &out, release);
        elf::link_signpost(&out);
    }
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

/// Builds the layer as a library of some kind, and returns the folder that has it.
fn build(out: &Path, kind: &str, release: bool) -> PathBuf {
    let target = variable("TARGET");
    let folder = env::var_os(SHARED_FOLDER).map_or(out.join("target"), PathBuf::from);
    let (profile, profile_folder) = if release { ("release", "release") } else { ("dev", "debug") };

    let mut cargo = Command::new(variable("CARGO"));
    cargo.args(["rustc", "--crate-type", kind, "--profile", profile, "--target", &target]);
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
    if kind == "cdylib" {
        cargo.args(["--", "-C", "strip=symbols"]);
    }
    run(&mut cargo);

    folder.join(target).join(profile_folder)
}

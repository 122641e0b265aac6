//! Builds `layer/` into the shared library that the executable carries, as `cargo install` ships nothing else.
//!
//! It is linked here and not by rustc, which cannot give symbols the versions that OpenCL applications ask for.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const API: &str = "capture/layer/src/boundary/api.rs";

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("cargo sets {name}"))
}

fn run(command: &mut Command) {
    let status = command.status().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    assert!(status.success(), "{command:?} failed");
}

fn build_archive(out: &Path, profile: &str) -> PathBuf {
    let (target, folder) = (variable("TARGET"), out.join("target"));
    let mut cargo = Command::new(variable("CARGO"));
    cargo.args(["build", "--locked", "--package", "clreplay-layer", "--profile", profile, "--target", &target]);
    cargo.arg("--target-dir").arg(&folder).env("CARGO_BUILD_BUILD_DIR", &folder);
    // Lints, coverage and sanitizers are for the outer build. None of them belongs inside an application.
    for name in ["RUSTC_WORKSPACE_WRAPPER", "CLIPPY_ARGS", "RUSTFLAGS", "CARGO_ENCODED_RUSTFLAGS"] {
        cargo.env_remove(name);
    }
    run(&mut cargo);
    folder.join(target).join(profile).join("libclreplay_layer.a")
}

/// The exported functions, by symbol version.
fn exports() -> BTreeMap<String, Vec<String>> {
    let entrances = ["clGetLayerInfo", "clInitLayer", "clInitLayerWithProperties"].map(String::from);
    let mut exports = BTreeMap::from([("CLREPLAY".to_owned(), entrances.to_vec())]);
    for line in fs::read_to_string(API).expect(API).lines() {
        let entry = line.trim().strip_prefix('"').and_then(|line| line.split_once('(')?.0.split_once("\" "));
        if let Some((version, name)) = entry.filter(|(version, _)| !version.is_empty()) {
            exports.entry(format!("OPENCL_{version}")).or_default().push(name.into());
        }
    }
    exports
}

fn main() {
    for input in ["capture", "format", "reflect", "compare", "Cargo.toml", "Cargo.lock"] {
        println!("cargo::rerun-if-changed={input}");
    }
    let (out, release) = (PathBuf::from(variable("OUT_DIR")), variable("PROFILE") == "release");
    let archive = build_archive(&out, if release { "layer" } else { "layer-debug" });
    let (exports, script) = (exports(), out.join("versions.map"));
    let nodes = exports.iter().map(|(version, names)| format!("{version} {{ global: {}; }};\n", names.join("; ")));
    fs::write(&script, nodes.collect::<String>() + "HIDDEN { local: *; };\n").expect("OUT_DIR is writable");
    let mut link = Command::new(env::var("RUSTC_LINKER").unwrap_or("cc".into()));
    link.args(["-shared", "-o"]).arg(out.join("libclreplay_layer.so"));
    link.args(exports.values().flatten().map(|name| format!("-Wl,--undefined={name}"))).arg(archive);
    link.arg("-Xlinker").arg(format!("--version-script={}", script.display()));
    // A static unwinder leaves the choice of libgcc_s to the application. Calls may arrive after a loader unloads us.
    link.args(["-static-libgcc", "-Wl,-z,nodelete,-z,defs,-Bsymbolic,--gc-sections,--as-needed"]);
    run(link.args([if release { "-s" } else { "-Wl,--strip-debug" }, "-lpthread", "-ldl", "-lm"]));
}

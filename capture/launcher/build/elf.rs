//! Links the layer for Linux. That is not left to rustc, to choose its symbols and how they are bound. So is the
//! signpost to it.

use crate::cargo::{folder_of, run};
use std::path::Path;
use std::process::Command;
use std::{env, fs};

const API: &str = "src/boundary/api.rs";
const OPENCL_VERSIONS: [&str; 8] = ["1.0", "1.1", "1.2", "2.0", "2.1", "2.2", "3.0", "3.1"];

fn linker_of(library: &Path) -> Command {
    let mut linker = Command::new(env::var("RUSTC_LINKER").unwrap_or("cc".into()));
    linker.args(["-shared", "-o"]).arg(library);
    linker
}

pub fn link(archive: &Path, out: &Path, release: bool) {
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
pub fn link_signpost(out: &Path) {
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

//! Has clang parse a preprocessed text.

use super::ast::Node;
use super::command::Clang;
use super::preprocess::{REINTERPRET, stage};
use crate::error::Result;
use clreplay_format::DeviceRecord;
use clreplay_reflect::options;
use serde::Deserialize;
use std::path::Path;

const FILE: &str = "clreplay-preprocessed.cl";
const EXTENSIONS_FILE: &str = "clreplay-extensions.h";

/// A driver chooses its default language, and offers newer functions in older ones. Only clang's long header has those
/// of vendors.
const OTHER_DIALECTS: [&[&str]; 3] =
    [&["-cl-std=CL2.0"], &["-cl-std=CL3.0"], &["-cl-std=CL2.0", "-cl-no-stdinc", "-include", "opencl-c.h"]];

/// Returns the declarations at the top level. The text must be one that `preprocess` gave.
pub(crate) fn parse(
    clang: &Clang,
    folder: &Path,
    text: &str,
    build_options: &str,
    device: &DeviceRecord,
) -> Result<Vec<Node>> {
    stage(folder, Path::new(FILE), text.as_bytes())?;
    // Some devices take these types without being asked.
    let extensions = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
    stage(folder, Path::new(EXTENSIONS_FILE), extensions.as_bytes())?;

    let mut args =
        ["-fsyntax-only", "-Xclang", "-ast-dump=json", "-include", EXTENSIONS_FILE].map(String::from).to_vec();
    args.push(format!("-D{REINTERPRET}=__builtin_astype"));
    args.extend(constants_as_on(device, build_options));
    let attempt = |dialect: &[&str]| {
        let dialect = dialect.iter().map(|&arg| String::from(arg));
        clang.run(folder, &args.iter().cloned().chain(dialect).collect::<Vec<_>>(), Path::new(FILE))
    };

    // The first error is the likeliest to be about the source itself.
    let mut dump = attempt(&[&dialect_of(build_options)]);
    for dialect in OTHER_DIALECTS {
        dump = dump.or_else(|error| attempt(dialect).map_err(|_| error));
    }
    let dump = dump?;

    let mut reader = serde_json::Deserializer::from_slice(&dump);
    reader.disable_recursion_limit();
    Ok(Node::deserialize(&mut reader).map_err(|error| clang.garbled(error))?.inner)
}

/// The argument for the version of the language that a build asks for.
pub(crate) fn dialect_of(build_options: &str) -> String {
    format!("-cl-std=CL{:.1}", f64::from(options::language_version(build_options).clamp(120, 300)) / 100.0)
}

/// The arguments that give `0.1` the type that it has on the device.
fn constants_as_on(device: &DeviceRecord, build_options: &str) -> Option<String> {
    const SINGLE: &str = "-cl-single-precision-constant";
    let has_doubles = device.extensions.split_whitespace().any(|name| matches!(name, "cl_khr_fp64" | "cl_amd_fp64"));
    let is_asked_for = options::parse(build_options).iter().any(|option| option.flag == SINGLE);
    if is_asked_for || !has_doubles { Some(SINGLE.into()) } else { None }
}

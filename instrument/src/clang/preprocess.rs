//! Turns a source with its headers and macros into one text.

use super::command::Clang;
use super::macros::{Macros, arguments_for};
use crate::error::{Error, Result};
use crate::os::as_on_linux;
use clreplay_compare::Scalar;
use clreplay_format::{Source, create_new, text};
use clreplay_reflect::options;
use std::io::Write;
use std::path::Path;
use tempfile::TempDir;

/// What `as_float(x)` becomes: `clreplay_as((x), float)`. The standard's own are macros, and in the arguments of a
/// macro clang no longer tells where an expression stands.
pub(crate) const REINTERPRET: &str = "clreplay_as";

/// The pragmas that bear on results. The others only guide the optimizer, and may name macros.
const KEPT_PRAGMAS: [&str; 2] = ["#pragma OPENCL", "#pragma pack"];

/// Preprocesses a source in an empty folder. The standard's macros, such as `M_PI_F`, are left for the device, and
/// `#line` directives keep the places of the user's own files.
pub(crate) fn preprocess(
    clang: &Clang,
    folder: &Path,
    source: &Source,
    build_options: &str,
    macros: &Macros,
) -> Result<String> {
    let args = [vec!["-fuse-line-directives".into()], arguments_for(macros), macros_with_arguments()].concat();
    Ok(without_hints(&preprocess_with(clang, folder, source, build_options, args)?))
}

/// What clang's preprocessor makes of a source in an empty folder, given some arguments beside the build's own.
pub(crate) fn preprocess_with(
    clang: &Clang,
    folder: &Path,
    source: &Source,
    build_options: &str,
    mut args: Vec<String>,
) -> Result<String> {
    for file in [&source.file].into_iter().chain(&source.headers) {
        stage(folder, &text::to_path(&file.path), &file.text())?;
    }

    args.extend(["-E", "-cl-no-stdinc", "-nostdinc"].map(String::from));
    for option in options::parse(build_options) {
        if matches!(option.flag.as_str(), "-D" | "-U") {
            args.push(option.flag + &option.value);
        }
    }
    args.extend(source.include_dirs.iter().map(|folder| format!("-I./{folder}")));

    let output = clang.run(folder, &args, &Path::new(".").join(text::to_path(&source.file.path)))?;
    Ok(as_on_linux(with_escapes(&output)))
}

/// An empty folder for clang to work in.
pub(crate) fn new_folder(scratch: &Path) -> Result<TempDir> {
    let folder = tempfile::Builder::new().prefix("clreplay-clang-").tempdir_in(scratch);
    folder.map_err(|error| Error::CannotStage { folder: scratch.display().to_string(), cause: error.to_string() })
}

/// Writes a new file.
pub(crate) fn stage(folder: &Path, name: &Path, bytes: &[u8]) -> Result<()> {
    let failure = |cause: String| Error::CannotStage { folder: folder.display().to_string(), cause };
    let mut file = create_new(&folder.join(name)).map_err(|error| failure(error.to_string()))?;
    file.write_all(bytes).map_err(|error| failure(error.to_string()))
}

/// Definitions for those of the standard's macros whose arguments are expressions.
fn macros_with_arguments() -> Vec<String> {
    let mut types: Vec<String> = ["size_t", "ptrdiff_t", "intptr_t", "uintptr_t"].map(String::from).into();
    for scalar in Scalar::ALL {
        types.extend(["", "2", "3", "4", "8", "16"].map(|lanes| format!("{}{lanes}", scalar.name())));
    }

    let mut definitions = vec!["-DATOMIC_VAR_INIT(x)=(x)".to_owned()];
    definitions.extend(types.iter().map(|name| format!("-Das_{name}(x)={REINTERPRET}((x), {name})")));
    definitions
}

/// After preprocessing, bytes that are not UTF-8 are left only in literals, where an escape means the same.
pub(crate) fn with_escapes(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        text += chunk.valid();
        text.extend(chunk.invalid().iter().map(|byte| format!("\\{byte:o}")));
    }
    text
}

/// The text with blank lines for the pragmas that only guide an optimizer.
pub(crate) fn without_hints(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    for line in text.lines() {
        let code = line.trim_start();
        if !code.starts_with("#pragma") || KEPT_PRAGMAS.iter().any(|start| code.starts_with(start)) {
            kept += line;
        }
        kept.push('\n');
    }
    kept
}

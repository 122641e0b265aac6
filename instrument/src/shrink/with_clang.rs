//! What shrinking asks of clang: one text for a source, and whether an edit has broken it.

use crate::clang::command::Clang;
use crate::clang::macros::{Macros, arguments_for};
use crate::clang::parse::dialect_of;
use crate::clang::preprocess::{new_folder, preprocess_with, stage, with_escapes, without_hints};
use crate::error::{Error, Result};
use crate::parsed::Target;
use clreplay_format::{Program, ProgramFile};
use serde::{Deserialize, Serialize};
use std::path::Path;

/// clang obeys its own pragmas even as a preprocessor, and they are meant for the device's compiler.
const PRAGMA: (&str, &str) = ("pragma clang", "pragma clreplay_clang");
/// The warnings that mean undefined behaviour, or code that only some compilers take.
const FAULTS: [&str; 9] = [
    "array-bounds",
    "division-by-zero",
    "implicit-function-declaration",
    "incompatible-pointer-types",
    "int-conversion",
    "null-dereference",
    "return-type",
    "uninitialized",
    "unsequenced",
];

/// The device's own macros that the conditions of a program ask about.
pub fn macros_of(program: &Program, target: Target) -> Result<Macros> {
    Clang::find(target.device.address_bits)?;
    let mut macros = Macros::new();
    for unit in program.units() {
        macros.extend(target.macros.asked_by(unit, target.run_probe)?);
    }
    Ok(macros)
}

/// The text of each unit, with its headers put in and its macros expanded. The standard's are left for the device.
pub fn expand(program: &Program, macros: &Macros, target: Target) -> Result<Vec<String>> {
    let clang = Clang::find(target.device.address_bits)?;
    let mut texts = Vec::new();
    for unit in program.units() {
        let mut source = unit.source().ok_or(Error::Unsupported("a program that is no source"))?.clone();
        for file in [&mut source.file].into_iter().chain(&mut source.headers) {
            *file = ProgramFile::new(&file.path, with_escapes(&file.text()).replace(PRAGMA.0, PRAGMA.1).into());
        }

        let args = [vec!["-P".into(), "-undef".into()], arguments_for(macros)].concat();
        let text = preprocess_with(&clang, new_folder(target.scratch)?.path(), &source, &unit.options, args)?;
        texts.push(text.replace(PRAGMA.1, PRAGMA.0));
    }
    Ok(texts)
}

/// What [`lint`] objects to.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Strictness {
    Errors,
    /// Also the undefined behaviour that the text shows.
    Faults,
}

/// Has clang read a preprocessed text, which is far quicker than a build. [`Error::Rejected`] is its objection.
pub fn lint(text: &str, build_options: &str, strictness: Strictness, target: Target) -> Result<()> {
    let mut args = vec!["-fsyntax-only".into(), dialect_of(build_options)];
    if strictness == Strictness::Faults {
        args.extend(FAULTS.iter().map(|warning| format!("-Werror={warning}")));
    }

    let file = Path::new("draft.cl");
    let folder = new_folder(target.scratch)?;
    stage(folder.path(), file, without_hints(text).as_bytes())?;
    Clang::find(target.device.address_bits)?.run(folder.path(), &args, file)?;
    Ok(())
}

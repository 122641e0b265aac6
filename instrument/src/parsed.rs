//! A whole program, ready for a pass.

use crate::clang::command::Clang;
use crate::clang::macros::{DeviceMacros, MacroProbe};
use crate::clang::parse::parse;
use crate::clang::preprocess::{new_folder, preprocess};
use crate::error::{Error, Result};
use crate::source::outline::{Outline, reachable};
use crate::source::stores::stored_scalars;
use crate::source::unit::SourceUnit;
use crate::spirv::unit::SpirvUnit;
use clreplay_compare::Scalar;
use clreplay_format::{Code, DeviceRecord, Program};
use clreplay_reflect::options;
use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use tempfile::TempDir;

/// The device that the instrumented program is for.
pub struct Target<'a> {
    pub device: &'a DeviceRecord,
    pub macros: &'a mut DeviceMacros,
    /// Runs a probe there, and returns its buffer or the cause of its failure.
    pub run_probe: &'a dyn Fn(MacroProbe) -> std::result::Result<Vec<u8>, String>,
    /// A folder to put files under while clang reads them.
    pub scratch: &'a Path,
}

pub(crate) enum Unit {
    Source(SourceUnit),
    Spirv(Box<SpirvUnit>),
}

/// The part of a program that some kernels reach.
pub struct Parsed {
    pub(crate) program: Program,
    /// One for each of [`Program::units`].
    pub(crate) units: Vec<Unit>,
    /// The names of the functions that any unit defines.
    pub(crate) defined: HashSet<String>,
}

/// A unit before it is known which of its functions are needed.
enum Opened {
    Source { text: String, clang: Clang, folder: TempDir },
    Spirv(Box<SpirvUnit>),
}

impl Parsed {
    /// Reads a program. Only sources need clang. An expression takes stack in proportion to its length.
    pub fn new(program: &Program, kernels: &[&str], mut target: Target) -> Result<Self> {
        if program.has_binary() {
            return Err(Error::Binary);
        }
        let opened: Vec<_> = program.units().into_iter().map(|unit| open(unit, &mut target)).collect::<Result<_>>()?;

        let mut outlines = Vec::new();
        let mut roots = kernels.to_vec();
        let mut exported = Vec::new();
        for unit in &opened {
            match unit {
                Opened::Source { text, .. } => outlines.push(Outline::of(text)),
                Opened::Spirv(module) => {
                    roots.extend(module.imports());
                    exported.extend(module.exports().map(String::from));
                }
            }
        }
        let mut defined = reachable(&outlines, roots);
        let texts: Vec<_> = outlines.iter().map(|outline| outline.keeping(&defined)).collect();
        defined.extend(exported);

        let mut texts = texts.into_iter();
        let mut units = Vec::new();
        for (unit, captured) in opened.into_iter().zip(program.units()) {
            units.push(match unit {
                Opened::Source { clang, folder, .. } => {
                    let text = texts.next().expect("each source has an outline");
                    let declarations = parse(&clang, folder.path(), &text, &captured.options, target.device)?;
                    Unit::Source(SourceUnit::new(text, declarations))
                }
                Opened::Spirv(module) => Unit::Spirv(module),
            });
        }
        Ok(Self { program: program.clone(), units, defined })
    }

    /// By the index of a kernel's parameter: the kind of number that is stored through it, if there is just one.
    pub fn stored_scalars(&self, kernel: &str) -> BTreeMap<usize, Scalar> {
        let mut sources = Vec::new();
        for unit in &self.units {
            match unit {
                Unit::Source(source) => sources.push(source),
                Unit::Spirv(module) if module.entry_point(kernel).is_some() => return module.stored_scalars(kernel),
                Unit::Spirv(_) => {}
            }
        }
        stored_scalars(&sources, kernel)
    }
}

fn open(unit: &Program, target: &mut Target) -> Result<Opened> {
    let source = match &unit.code {
        Code::Source(source) => source,
        Code::Spirv { file, .. } => return Ok(Opened::Spirv(Box::new(SpirvUnit::load(&file.bytes)?))),
        Code::Binary(_) | Code::Linked(_) | Code::Unknown => return Err(Error::NoProgram),
    };
    if options::parse(&unit.options)
        .iter()
        .any(|option| option.flag.starts_with("-cl-std=") && option.flag.contains("++"))
    {
        return Err(Error::Unsupported("C++ for OpenCL"));
    }

    let clang = Clang::find(target.device.address_bits)?;
    let folder = new_folder(target.scratch)?;
    let macros = target.macros.asked_by(unit, target.run_probe)?;
    let text = preprocess(&clang, folder.path(), source, &unit.options, &macros)?;
    Ok(Opened::Source { text, clang, folder })
}

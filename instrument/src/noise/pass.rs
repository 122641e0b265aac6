//! Makes a whole program noisy, unit by unit.

use super::bounds::Precision;
use super::library::{Library, Linkage, Traits};
use super::{source, spirv};
use crate::error::Result;
use crate::parsed::{Parsed, Unit};
use crate::source::build_options::drop_options;
use crate::spirv::editor::Editor;
use clreplay_format::{Code, Launch, Program, ProgramFile, Source};
use clreplay_reflect::options;

const RELAXING: [&str; 2] = ["-cl-fast-relaxed-math", "-cl-unsafe-math-optimizations"];
const FLUSHING: &str = "-cl-denorms-are-zero";
/// The noise stands in for these, and would not survive them.
const OTHER_LIBERTIES: [&str; 4] = ["-cl-finite-math-only", "-cl-mad-enable", "-cl-no-signed-zeros", "-ffast-math"];

pub struct NoiseOptions<'a> {
    /// Its samplers say which reads of an image are filtered.
    pub launch: &'a Launch,
    /// Replaces the default bounds of `native_*`, `half_*` and `fast_*` functions, and of fast math.
    pub assumed_ulp: Option<u32>,
    /// Whether the noise must also cover outputs from another device than the one that runs it.
    pub spans_devices: bool,
}

/// A program whose kernels take a [`Seed`](super::Seed) after their own arguments.
#[derive(Debug, Clone)]
pub struct Noisy {
    pub program: Program,
    pub traits: Traits,
}

pub fn add_noise(parsed: &Parsed, options: &NoiseOptions) -> Result<Noisy> {
    let all_options = options_of_all_steps(&parsed.program);
    let has = |flag: &str| all_options.iter().any(|option| option == flag);
    let relaxes_spirv = parsed.units.iter().any(|unit| matches!(unit, Unit::Spirv(module) if module.has_fast_math()));
    let precision = Precision {
        is_relaxed: RELAXING.into_iter().any(has) || relaxes_spirv,
        has_correct_division: has("-cl-fp32-correctly-rounded-divide-sqrt"),
        assumed_ulp: options.assumed_ulp,
        spans_devices: options.spans_devices,
    };
    let flushes_doubles = has(FLUSHING) || precision.is_relaxed;

    let mut program = parsed.program.clone();
    let mut traits = Traits::default();
    for (unit, output) in parsed.units.iter().zip(program.units_mut()) {
        let Unit::Source(unit) = unit else { continue };
        let library = Library::new(precision, flushes_doubles, Linkage::Included, &mut traits);
        let text = source::rewrite(unit, &parsed.defined, options.launch, library);
        output.code = Code::Source(Source::new(text.into()));
    }

    // The modules share one library, which the device compiles and links with them.
    let mut library = Library::new(precision, flushes_doubles, Linkage::Linked, &mut traits);
    for (unit, output) in parsed.units.iter().zip(program.units_mut()) {
        if let (Unit::Spirv(unit), Code::Spirv { file, .. }) = (unit, &mut output.code) {
            let editor = Editor::with_parameter(unit, &parsed.defined)?;
            *file = ProgramFile::new(&file.path, spirv::rewrite(editor, options.launch, &mut library));
        }
    }
    if !library.is_empty() {
        link(&mut program, Program { options: String::new(), code: Code::Source(Source::new(library.text().into())) });
    }

    drop_options(&mut program, &[&RELAXING[..], &[FLUSHING], &OTHER_LIBERTIES].concat());
    Ok(Noisy { program, traits })
}

fn options_of_all_steps(program: &Program) -> Vec<String> {
    let mut flags: Vec<_> = options::parse(&program.options).into_iter().map(|option| option.flag).collect();
    if let Code::Linked(inputs) = &program.code {
        flags.extend(inputs.iter().flat_map(options_of_all_steps));
    }
    flags
}

fn link(program: &mut Program, unit: Program) {
    match &mut program.code {
        Code::Linked(inputs) => inputs.push(unit),
        _ => *program = Program::linked(vec![program.clone(), unit], String::new()),
    }
}

//! The summary of a whole dispatch.

use super::arguments::{ArgSummary, Summarizer};
use crate::basics::error::Result;
use crate::basics::progress::Progress;
use crate::basics::wording::count;
use crate::compare::comparer::Comparer;
use crate::compare::digests::HashKind;
use crate::operations::batch::Batch;
use crate::rules::book::RuleBook;
use crate::rules::options::RuleOptions;
use crate::suite::find::Suite;
use clreplay_format::{Capture, Code, DeviceRecord, Origin, Program, Reader, WorkSizes};
use serde::Serialize;

#[derive(Debug, Clone, Default)]
pub struct InspectOptions {
    /// Names or globs of the kernels to take. With none, all are taken.
    pub kernels: Vec<String>,
    /// Only the types among these matter.
    pub rules: RuleOptions,
    pub hash: HashKind,
}

/// What one capture holds.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Inspection {
    pub path: String,
    pub kernel: String,
    pub outputs_recorded: bool,
    pub origin: Origin,
    pub device: DeviceRecord,
    #[serde(flatten)]
    pub work: WorkSizes,
    /// The kind of program, in words.
    pub program: String,
    pub options: String,
    pub files: Vec<String>,
    /// The files that have changed since the capture.
    pub edited: Vec<String>,
    pub earlier_dispatches: usize,
    pub unsupported: Vec<String>,
    pub args: Vec<ArgSummary>,
}

/// Checks each capture for damage, and sums it up.
pub fn inspect(
    suite: &Suite,
    options: &InspectOptions,
    progress: &mut dyn Progress<Result<Inspection>>,
) -> Result<Batch<Inspection>> {
    let (book, warnings) = RuleBook::open_reporting(&options.rules, suite, progress)?;
    let entries = suite.select(&options.kernels)?;
    let Comparer { types, digests, .. } = &Comparer::default();
    let reader = &Reader::default();

    Ok(Batch::collect(warnings, &entries, progress, |entry| {
        let capture = &entry.open()?;
        reader.verify_all(capture)?;
        let summarizer =
            Summarizer { capture, rules: &book.rules_for(entry), reader, types, digests, hash: options.hash };
        Ok(inspection(capture, summarizer.all_arguments()?))
    }))
}

fn inspection(capture: &Capture, args: Vec<ArgSummary>) -> Inspection {
    let dispatch = &capture.dispatch;
    Inspection {
        path: capture.folder.display().to_string(),
        kernel: dispatch.launch.kernel.clone(),
        outputs_recorded: dispatch.outputs_recorded,
        origin: dispatch.origin.clone(),
        device: dispatch.device.clone(),
        work: dispatch.launch.work.clone(),
        program: describe_program(&dispatch.program),
        options: dispatch.program.options.clone(),
        files: dispatch.programs().flat_map(Program::files).map(|file| file.path.clone()).collect(),
        edited: capture.edited.clone(),
        earlier_dispatches: dispatch.earlier.len(),
        unsupported: dispatch.unsupported.clone(),
        args,
    }
}

fn describe_program(program: &Program) -> String {
    match &program.code {
        Code::Source(source) if source.headers.is_empty() => format!("source {}", source.file.path),
        Code::Source(source) => format!("source {} with {}", source.file.path, count(source.headers.len(), "header")),
        Code::Spirv { file, constants } => {
            format!("SPIR-V {} with {}", file.path, count(constants.len(), "specialization constant"))
        }
        Code::Binary(file) => format!("device binary {}", file.path),
        Code::Linked(inputs) => {
            let inputs: Vec<_> = inputs.iter().map(describe_program).collect();
            format!("linked from ({})", inputs.join("; "))
        }
        Code::Unknown => "none".into(),
    }
}

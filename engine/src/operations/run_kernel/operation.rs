//! The caller's side.

use super::task::{KernelOutput, RunKernelTask};
use crate::basics::error::{Error, Result};
use crate::basics::warning::Warning;
use crate::rules::source::SourceRule;
use crate::suite::output_folder::{IfNotEmpty, OutputFolder};
use crate::worker::client::Worker;
use clreplay_format::WorkSizes;
use std::path::{Path, PathBuf};
use std::time::Duration;

#[derive(Debug, Clone, Default)]
pub struct RunKernelOptions {
    /// The program. It must name a file.
    pub source: SourceRule,
    /// The kernel's name, unless the program has only one.
    pub kernel: Option<String>,
    pub work: WorkSizes,
    /// Each parameter's name or index, and its value as `clreplay run --arg` takes it.
    pub args: Vec<(String, String)>,
    pub device: Option<String>,
    /// The most elements to show of each output.
    pub shown: usize,
    /// A folder to write each memory argument to, as `.npy`.
    pub save: Option<PathBuf>,
    /// A folder to write an ordinary capture to.
    pub output: Option<PathBuf>,
    /// Replace the captures in that folder.
    pub force: bool,
}

/// What [`run_kernel`] did.
#[derive(Debug)]
#[non_exhaustive]
pub struct KernelRun {
    /// Each memory argument that the kernel changed, or all if it changed none.
    pub outputs: Vec<KernelOutput>,
    /// The kernel's time on the device.
    pub time: Duration,
    pub device: String,
    /// The arrays and the capture, relative to the working folder where they lie below it.
    pub written: Vec<PathBuf>,
    pub warnings: Vec<Warning>,
    pub notes: Vec<String>,
}

/// Builds a program, and runs one of its kernels on the given arguments.
pub fn run_kernel(worker: &mut Worker, options: &RunKernelOptions) -> Result<KernelRun> {
    check_work(&options.work)?;
    let file = options.source.file.as_ref().ok_or(Error::Usage("name the file that holds the kernel".into()))?;
    options.source.check_files()?;

    // A folder that is not empty is refused now. With `force`, the old captures go only once there is a new one.
    let _output = match &options.output {
        Some(folder) if !options.force => Some(OutputFolder::prepare(Some(folder), IfNotEmpty::SuggestForce)?),
        _ => None,
    };

    let here = std::env::current_dir().map_err(Error::at(Path::new(".")))?;
    let answer = worker.perform(&RunKernelTask {
        source: options.source.clone().absolute(),
        kernel: options.kernel.clone(),
        work: options.work.clone(),
        args: options.args.clone(),
        device: options.device.clone(),
        shown: options.shown,
        save: options.save.as_ref().map(|folder| here.join(folder)),
        output: options.output.as_ref().map(|folder| here.join(folder)),
        working_folder: here.clone(),
    });
    let device = answer.device.map(|device| device.name);
    let subject = options.kernel.as_deref().or(file.to_str());
    let done = answer.outcome.map_err(|error| error.about(subject, device.as_deref()))?;

    Ok(KernelRun {
        outputs: done.outputs,
        time: done.time,
        device: device.unwrap_or_default(),
        written: done.written.iter().map(|path| path.strip_prefix(&here).unwrap_or(path).to_owned()).collect(),
        warnings: done.warnings,
        notes: done.notes,
    })
}

fn check_work(work: &WorkSizes) -> Result<()> {
    work.check().map_err(Error::Usage)?;
    if work.global.contains(&0) || work.local.as_ref().is_some_and(|local| local.contains(&0)) {
        return Err(Error::Usage("a work size is 0".into()));
    }
    Ok(())
}

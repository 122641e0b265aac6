//! The caller's side.

use super::task::{KernelOutput, RunKernelTask};
use crate::basics::error::{Error, Result};
use crate::basics::warning::Warning;
use crate::basics::wording::count;
use crate::rules::source::SourceRule;
use crate::suite::output_folder::{Extent, IfNotEmpty, OutputFolder, Staging};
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
    let file = options.source.files.last().ok_or(Error::Usage("name the file that holds the kernel".into()))?;
    options.source.check_files()?;

    let if_not_empty = IfNotEmpty::with_force(options.force);
    let mut output =
        options.output.as_deref().map(|path| OutputFolder::prepare(Some(path), if_not_empty)).transpose()?;
    let mut staged_capture = options.output.as_deref().map(Staging::under).transpose()?;
    let mut staged_arrays = options.save.as_deref().map(Staging::under).transpose()?;

    let here = std::env::current_dir().map_err(Error::at(Path::new(".")))?;
    let answer = worker.perform(&RunKernelTask {
        source: options.source.clone().absolute(),
        kernel: options.kernel.clone(),
        work: options.work.clone(),
        args: options.args.clone(),
        device: options.device.clone(),
        shown: options.shown,
        save: staged_arrays.as_ref().map(|staging| here.join(staging.path())),
        output: staged_capture.as_ref().map(|staging| here.join(staging.path())),
        working_folder: here.clone(),
    });
    let device = answer.device.map(|device| device.name);
    let subject = options.kernel.as_deref().or(file.to_str());
    let done = match answer.outcome {
        Ok(done) => done,
        Err(error) => {
            let error = note_failure(&mut staged_arrays, note_failure(&mut staged_capture, error));
            return Err(error.about(subject, device.as_deref()));
        }
    };

    let mut run = KernelRun {
        outputs: done.outputs,
        time: done.time,
        device: device.unwrap_or_default(),
        written: Vec::new(),
        warnings: done.warnings,
        notes: done.notes,
    };
    if let Some(staging) = &mut staged_arrays {
        publish_arrays(staging, &mut run)?;
    }
    if let (Some(output), Some(staging)) = (&mut output, &staged_capture) {
        publish_capture(staging, output, &mut run).map_err(|error| note_failure(&mut staged_arrays, error))?;
    }

    for path in &mut run.written {
        let absolute = here.join(&path);
        *path = absolute.strip_prefix(&here).unwrap_or(&absolute).to_owned();
    }
    Ok(run)
}

/// Tells a staging folder of a failure, if there is such a folder.
fn note_failure(staging: &mut Option<Staging>, error: Error) -> Error {
    match staging {
        Some(staging) => staging.failed(error),
        None => error,
    }
}

fn publish_arrays(staging: &mut Staging, run: &mut KernelRun) -> Result<()> {
    let names = staging.names();
    for name in &names {
        staging.check_free(name)?;
    }
    for name in &names {
        run.written.push(staging.publish(name)?);
    }

    for note in &mut run.notes {
        *note = staging.with_final_paths(note);
    }
    Ok(())
}

fn publish_capture(staging: &Staging, output: &mut OutputFolder, run: &mut KernelRun) -> Result<()> {
    for name in staging.names() {
        output.move_in(&staging.path().join(name))?;
    }
    let replacement = output.conclude(&[], Extent::All)?;
    if let Some(error) = replacement.error {
        return Err(error);
    }

    if replacement.removed > 0 {
        run.notes.push(format!("removed {}", count(replacement.removed, "earlier capture")));
    }
    for backup in replacement.rescued {
        run.notes.push(format!("kept an edited file as {}", backup.display()));
    }
    run.notes.extend(replacement.notes);
    run.written.extend(replacement.dispatches);
    Ok(())
}

fn check_work(work: &WorkSizes) -> Result<()> {
    work.check().map_err(Error::Usage)?;
    if work.global.contains(&0) || work.local.as_ref().is_some_and(|local| local.contains(&0)) {
        return Err(Error::Usage("a work size is 0".into()));
    }
    Ok(())
}

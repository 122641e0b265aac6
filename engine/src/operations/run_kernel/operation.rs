//! The caller's side.

use super::request::{Request, check_work};
use super::task::{KernelOutput, RunKernelTask};
use crate::basics::error::{Error, Result};
use crate::basics::warning::Warning;
use crate::basics::wording::{count, shortened};
use crate::operations::assignment::explain;
use crate::rules::bookmark::Bookmark;
use crate::rules::options::RuleOptions;
use crate::rules::source::SourceRule;
use crate::run::device::DeviceChoice;
use crate::run::variant::explicit;
use crate::suite::entry::Entry;
use crate::suite::output_folder::{Extent, IfNotEmpty, OutputFolder, Staging};
use crate::worker::client::Worker;
use clreplay_format::WorkSizes;
use clreplay_format::os::real_path;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// What to run. For [`run_from`], whatever is left at its default stays as the capture has it.
#[derive(Debug, Clone, Default)]
pub struct RunKernelOptions {
    /// The program. [`run_kernel`] needs a file.
    pub source: SourceRule,
    /// The kernel's name, unless the program has only one. [`run_from`] has no use for it.
    pub kernel: Option<String>,
    /// An empty local size leaves the choice to the driver, and an empty offset is none.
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
    /// The capture that [`run_from`] has written, under the rules of the one that it started from.
    pub capture: Option<Bookmark>,
}

/// Builds a program, and runs one of its kernels on the given arguments.
pub fn run_kernel(worker: &mut Worker, options: &RunKernelOptions) -> Result<KernelRun> {
    let WorkSizes { global, local, offset } = &options.work;
    let work = WorkSizes {
        global: global.clone(),
        local: local.as_deref().and_then(explicit),
        offset: offset.as_deref().and_then(explicit),
    };
    check_work(&work)?;
    if options.source.files.is_empty() {
        return Err(Error::Usage("name the file that holds the kernel".into()));
    }
    options.source.check_files()?;
    perform(worker, None, &RunKernelOptions { work, ..options.clone() })
}

/// Runs a captured dispatch with some of its arguments, its program or its work sizes replaced.
///
/// Memory keeps its type, its size and its shape, unless a global size is given. If anything is replaced, a write out of
/// bounds is an error.
pub fn run_from(worker: &mut Worker, from: &Bookmark, options: &RunKernelOptions) -> Result<KernelRun> {
    let from = from.under(&RuleOptions { source: options.source.clone(), ..RuleOptions::default() })?;
    if let Some(output) = &options.output {
        check_apart(output, &from)?;
    }
    let mut run = perform(worker, Some(&from), options)?;
    if !from.source.files.is_empty() && options.source.files.is_empty() {
        let files: Vec<_> = from.source.files.iter().map(|file| shortened(file)).collect();
        run.notes.insert(0, format!("the source is {}, as its rules say", files.join(" + ")));
    }
    run.warnings.retain(|warning| !from.allow.iter().any(|name| name.is_of(warning)));
    Ok(run)
}

/// Refuses an output folder that holds the capture to start from, or lies in it.
fn check_apart(output: &Path, from: &Bookmark) -> Result<()> {
    let real = |path: &Path| real_path(path).or_else(|_| std::path::absolute(path)).map_err(Error::at(path));
    let real_output = real(output)?;
    for source in [Some(from), from.root()].into_iter().flatten() {
        let folder = real(source.folder())?;
        if folder.starts_with(&real_output) || real_output.starts_with(&folder) {
            return Err(Error::file(
                output,
                "has the capture that the run starts from, or lies in it\nchoose another folder",
            ));
        }
    }
    Ok(())
}

fn perform(worker: &mut Worker, from: Option<&Bookmark>, options: &RunKernelOptions) -> Result<KernelRun> {
    let if_not_empty = IfNotEmpty::with_force(options.force);
    let mut output =
        options.output.as_deref().map(|path| OutputFolder::prepare(Some(path), if_not_empty)).transpose()?;
    let mut staged_capture = options.output.as_deref().map(Staging::under).transpose()?;
    let mut staged_arrays = options.save.as_deref().map(Staging::under).transpose()?;

    let here = std::env::current_dir().map_err(Error::at(Path::new(".")))?;
    let request = Request {
        source: options.source.clone().absolute(),
        kernel: options.kernel.clone(),
        work: options.work.clone(),
        args: options.args.clone(),
        device: options.device.clone(),
        working_folder: here.clone(),
    };
    let answer = worker.perform(&RunKernelTask {
        request,
        from: from.cloned(),
        shown: options.shown,
        save: staged_arrays.as_ref().map(|staging| here.join(staging.path())),
        output: staged_capture.as_ref().map(|staging| here.join(staging.path())),
    });
    let done = match answer.outcome {
        Ok(done) => done,
        Err(error) => {
            let error = note_failure(&mut staged_arrays, note_failure(&mut staged_capture, error));
            return Err(with_subject(error, from, options, answer.device.as_ref()));
        }
    };

    let mut run = KernelRun {
        outputs: done.outputs,
        time: done.time,
        device: answer.device.as_ref().map(|device| device.name.clone()).unwrap_or_default(),
        written: Vec::new(),
        warnings: done.warnings,
        notes: done.notes,
        capture: None,
    };
    run.warnings.extend(answer.device.as_ref().and_then(DeviceChoice::warning));
    if let Some(staging) = &mut staged_arrays {
        publish_arrays(staging, &mut run)?;
    }
    if let (Some(output), Some(staging)) = (&mut output, &staged_capture) {
        publish_capture(staging, output, &mut run).map_err(|error| note_failure(&mut staged_arrays, error))?;
        if let (Some(from), Some(folder)) = (from, run.written.last()) {
            run.capture = Some(from.for_offspring(folder, done.rules)?);
        }
    }

    for path in &mut run.written {
        let absolute = here.join(&path);
        *path = absolute.strip_prefix(&here).unwrap_or(&absolute).to_owned();
    }
    Ok(run)
}

/// Says which kernel and device a failure is about.
fn with_subject(
    error: Error,
    from: Option<&Bookmark>,
    options: &RunKernelOptions,
    device: Option<&DeviceChoice>,
) -> Error {
    if let Some(from) = from {
        return explain(error, &Entry::in_folder(from.folder()), device);
    }
    let file = options.source.files.last().and_then(|file| file.to_str());
    error.about(options.kernel.as_deref().or(file), device.map(|device| device.name.as_str()))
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

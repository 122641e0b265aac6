//! `clreplay capture`.

use super::validate::validate_and_report;
use crate::console::{self, Stream, notice};
use crate::flags::intel_script::IntelScriptFlags;
use crate::flags::launch::LaunchFlags;
use crate::flags::report::ReportFlags;
use crate::flags::selection::SelectionFlags;
use crate::flags::values::parse_byte_size;
use clreplay_engine::wording::{count, one_line, shell_word};
use clreplay_engine::{CaptureOptions, Captured, Result, Status, ValidateOptions, Worker, capture};
use std::ffi::OsString;
use std::path::PathBuf;

/// Run an application, and record kernel dispatches from it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  clreplay capture -- ./app                       the first of each distinct dispatch
  clreplay capture -k 'blur*' --validate -- ./app  the first dispatch of each such kernel
  clreplay capture --update -k blur -o baseline -- ./app
  clreplay capture -k step --skip 100 --count 5 -o steps -- python3 sim.py")]
pub struct Args {
    /// The folder for the captures [default: a fresh one under captures/]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Replace the selected dispatches in the folder, and keep its other captures
    #[arg(long, requires = "output", conflicts_with = "force")]
    update: bool,
    /// Remove all the captures in the folder once the new ones are whole; other files stay
    #[arg(long)]
    force: bool,
    /// Validate the captures afterwards
    #[arg(long)]
    validate: bool,
    /// Leave new buffers as the driver gives them, and do not fill them with zeros
    #[arg(long)]
    no_zero_fill: bool,
    /// Stop capturing at this much disk, such as 500M or 2G; the application runs on
    #[arg(long, value_name = "SIZE", value_parser = parse_byte_size)]
    max_size: Option<u64>,
    /// Tell the application that a work-group can have at most N items, so that the captures fit smaller devices
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    max_group_size: Option<u64>,
    #[command(flatten)]
    launch: LaunchFlags,
    #[command(flatten)]
    selection: SelectionFlags,
    #[command(flatten)]
    intel: IntelScriptFlags,
    /// The application and its arguments
    #[arg(trailing_var_arg = true, value_name = "APP")]
    application: Vec<OsString>,
}

impl Args {
    /// The application with its arguments, and how to capture it.
    pub(super) fn request(self) -> (Vec<OsString>, CaptureOptions) {
        let options = CaptureOptions {
            varied: self.selection.varied,
            selection: self.selection.selection(self.intel.counts_like_intel()),
            output: self.output,
            force: self.force,
            update: self.update,
            zero_fill: !self.no_zero_fill,
            max_size: self.max_size,
            max_group_size: self.max_group_size,
            launch: self.launch.options(),
            interceptor: self.intel.interceptor(),
        };
        (self.intel.application(self.application), options)
    }
}

pub fn run(args: Args) -> Result<Status> {
    let validates = args.validate || args.intel.names_program();
    let (application, options) = args.request();
    let captured = capture(&application, &options)?;
    print(&captured, &options);
    captured.pass_on_interruption();

    if validates {
        return Ok(captured.status_with_validation(validate_captures(&captured)));
    }
    if !captured.dispatches.is_empty() {
        notice(format!("next: clreplay validate {}", shell_word(&captured.folder)));
    }
    Ok(captured.status())
}

/// Says how it went, after the application has had its say.
fn print(captured: &Captured, options: &CaptureOptions) {
    for warning in &captured.warnings {
        console::warning(warning);
    }
    for error in &captured.errors {
        console::error(error);
    }
    print_notes(captured, options);
    if !captured.dispatches.is_empty() {
        let dispatches = count(captured.dispatches.len(), "dispatch");
        notice(format!("clreplay: captured {dispatches} in {}", captured.folder.display()));
    }
}

/// Says what became of the folder's earlier contents, and what was passed over.
pub(super) fn print_notes(captured: &Captured, options: &CaptureOptions) {
    let folder = captured.folder.display();
    // The notes of an update name each capture.
    if captured.removed > 0 && !options.update {
        notice(format!("clreplay: removed {} from {folder}", count(captured.removed, "earlier capture")));
    }
    for backup in &captured.rescued {
        notice(format!("clreplay: kept an edited file as {}", one_line(backup.display())));
    }
    for note in &captured.notes {
        notice(format!("clreplay: {}", one_line(note)));
    }
    if captured.keeps_earlier_captures {
        let which = if captured.removed > 0 { "other earlier" } else { "earlier" };
        notice(format!("clreplay: the {which} captures in {folder} were not replaced"));
    }
}

fn validate_captures(captured: &Captured) -> Status {
    if captured.dispatches.is_empty() {
        return Status::Success;
    }
    let mut worker = Worker::of_this_program();
    let options = ValidateOptions::default();
    // Standard output is the application's alone.
    let outcome = validate_and_report(&mut worker, &captured.suite(), &options, &ReportFlags::default(), Stream::Err);
    outcome.unwrap_or_else(|error| {
        console::error(&error);
        error.status()
    })
}

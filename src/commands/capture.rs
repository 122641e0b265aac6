use super::validate;
use crate::console::{self, count, one_line, shell_word};
use crate::exit::{Exit, Result, bad_input};
use crate::launcher::{self, LaunchFlags, OutputFolder, intel};
use crate::{load, os};
use clreplay_format::session::{Event, NameFilter, Selection, Settings};
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

/// Run an application, and record kernel dispatches from it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  clreplay capture -- ./app                       the first of each distinct dispatch
  clreplay capture -k 'blur*' --validate -- ./app  the first dispatch of each such kernel
  clreplay capture -k step --skip 100 --count 5 -o steps -- python3 sim.py")]
pub struct Args {
    /// The folder for the captures [default: a fresh one under captures/]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Replace the captures in a folder that is not empty; other files stay
    #[arg(long)]
    force: bool,
    /// Validate the captures afterwards
    #[arg(long)]
    validate: bool,
    /// Leave new buffers as the driver gives them, and do not fill them with zeros
    #[arg(long)]
    no_zero_fill: bool,
    /// Stop capturing at this much disk, such as 500M or 2G; the application runs on
    #[arg(long, value_name = "SIZE", value_parser = size)]
    max_size: Option<u64>,
    #[command(flatten)]
    launch: LaunchFlags,
    #[command(flatten)]
    selection: SelectionFlags,
    #[command(flatten)]
    intel: IntelFlags,
    /// The application and its arguments
    #[arg(trailing_var_arg = true, value_name = "APP")]
    application: Vec<OsString>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Selection")]
struct SelectionFlags {
    /// Kernels with this name or pattern; alone, the first dispatch of each
    #[arg(short = 'k', long = "kernel", visible_alias = "kernel_name", value_name = "NAME|GLOB")]
    globs: Vec<String>,
    /// Kernels whose name matches this regular expression
    #[arg(long, value_name = "RE")]
    regex: Option<String>,
    /// Dispatches with these numbers, counted from 0 in each process; both ends are included
    #[arg(short, long, value_name = "N|A..B", value_parser = numbers)]
    number: Option<RangeInclusive<u64>>,
    /// Like -n, but counting transfers too, as Intel's Intercept Layer does
    #[arg(long = "enqueue_number", alias = "enqueue-number", value_name = "N|A..B", value_parser = numbers, conflicts_with = "number")]
    enqueue_number: Option<RangeInclusive<u64>>,
    /// Every dispatch
    #[arg(long, conflicts_with = "unique")]
    all: bool,
    /// The first of each combination of program, options, kernel and work sizes [default]
    #[arg(long)]
    unique: bool,
    /// Pass over this many dispatches of each kernel
    #[arg(long, value_name = "N")]
    skip: Option<u64>,
    /// Take this many dispatches of each kernel
    #[arg(long, value_name = "N|all", value_parser = how_many)]
    count: Option<u64>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "As in Intel's capture_and_validate.py")]
struct IntelFlags {
    /// The application; implies --validate, and makes -n count as Intel does
    #[arg(short, long, value_name = "APP")]
    program: Option<OsString>,
    /// The rest of the line is the application's arguments
    #[arg(short = 'a', long = "args")]
    rest_of_line: bool,
    /// Capture with Intel's layer, through this cliloader
    #[arg(short, long, alias = "clioader", value_name = "PATH")]
    cliloader: Option<OsString>,
    /// Whose layer to use; intel needs it installed, or --cliloader
    #[arg(long, value_parser = ["clreplay", "intel"], value_name = "LAYER")]
    intercept: Option<String>,
}

type Parsed<T> = std::result::Result<T, &'static str>;

fn numbers(text: &str) -> Parsed<RangeInclusive<u64>> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let last = if last.is_empty() && !first.is_empty() { Some(u64::MAX) } else { last.parse().ok() };
    let range = first.parse().ok().zip(last).map(|(first, last)| first..=last);
    range.filter(|range| !range.is_empty()).ok_or("write a number, or a rising range such as 10..19")
}

fn how_many(text: &str) -> Parsed<u64> {
    if text == "all" {
        Ok(u64::MAX)
    } else {
        text.parse().ok().filter(|&count| count > 0).ok_or("write a number above 0, or all")
    }
}

fn size(text: &str) -> Parsed<u64> {
    let text = text.to_uppercase();
    let (number, unit) = text.split_at(text.find(|c: char| c.is_alphabetic()).unwrap_or(text.len()));
    let power = ["", "K", "M", "G", "T"]
        .iter()
        .position(|prefix| ["", "B", "IB"].iter().any(|end| unit == format!("{prefix}{end}")));
    let bytes = number
        .trim()
        .parse::<f64>()
        .ok()
        .zip(power)
        .map(|(number, power)| (number * 1024f64.powi(power as i32)) as u64);
    bytes.filter(|&bytes| bytes > 0).ok_or("write a size such as 500M or 2G")
}

impl SelectionFlags {
    fn resolve(self, intel_habits: bool) -> Selection {
        let (intel_numbers, numbers) =
            (intel_habits || self.enqueue_number.is_some(), self.number.or(self.enqueue_number));
        let by_name = !self.globs.is_empty() || self.regex.is_some();
        let takes_many = self.all || self.unique || numbers.is_some();
        let unique = self.unique || !(takes_many || by_name || self.skip.is_some() || self.count.is_some());
        let count = self.count.or((!takes_many && !unique).then_some(1)).filter(|&count| count != u64::MAX);
        Selection {
            globs: self.globs,
            regex: self.regex,
            numbers,
            intel_numbers,
            unique,
            skip: self.skip.unwrap_or(0),
            count,
        }
    }
}

pub fn run(args: Args) -> Result<Exit> {
    let IntelFlags { program, cliloader, intercept, .. } = args.intel;
    let intels_layer = cliloader.is_some() || intercept.as_deref() == Some("intel");
    let (validate, selection) =
        (args.validate || program.is_some(), args.selection.resolve(intels_layer || program.is_some()));
    let filter = NameFilter::new(&selection.globs, selection.regex.as_deref()).map_err(bad_input)?;
    let application = match program {
        Some(program) => [program].iter().chain(&args.application).map(intel::expand_home).collect(),
        None => args.application,
    };
    let mut command = launcher::command(&application)?;
    if let Some(cliloader) = &cliloader {
        command = launcher::command(&[vec![intel::expand_home(cliloader)], application].concat())?;
    }
    if intels_layer {
        // Tried first, so that a selection that it cannot take costs no earlier capture.
        intel::configure(&mut command, &selection, true, Path::new(""))?;
        args.max_size.map_or(Ok(()), |_| Err(bad_input("Intel's layer has no --max-size")))?;
    }
    let mut output = OutputFolder::prepare(args.output.as_deref(), Some(args.force))?;
    let settings = Settings {
        output: Some(output.absolute()?.into_os_string().into_encoded_bytes()),
        zero_fill: !args.no_zero_fill,
        caches_disabled: !args.launch.keep_caches,
        max_size: args.max_size,
        selection,
    };
    let (mut log, mut room) = (Log::default(), Ok(()));
    let status = match intels_layer {
        true => run_intels_layer(command, &settings, &mut output)?,
        false => launcher::launch(command, &args.launch, &settings, |event| match event {
            Event::NeedsRoom if room.is_ok() => room = output.make_room(),
            event => log.hear(event),
        })?,
    };
    room?;
    let captured = output.dispatches()?;
    if !status.success() {
        console::warning(&format!("the application ended with {}", os::describe_status(status)));
    }
    let mut exit = if intels_layer { check_dumps(&captured) } else { log.conclude(&filter, &captured, validate) };
    if output.keeps_earlier_captures() {
        notice!("clreplay: the earlier captures in {} were not replaced", output.path.display());
    }
    if !captured.is_empty() {
        notice!("clreplay: captured {} in {}", count(captured.len(), "dispatch"), output.path.display());
        match validate {
            true => {
                exit = exit.max(
                    validate::after_capture(&captured)
                        .inspect_err(|f| console::error(&f.message))
                        .unwrap_or_else(|f| f.exit),
                )
            }
            false => notice!("next: clreplay validate {}", shell_word(&output.path)),
        }
    }
    Ok(match status.success() {
        true => exit,
        false if validate => Exit::ApplicationFailed,
        false => Exit::Application(os::status_code(status)),
    })
}

fn run_intels_layer(mut command: Command, settings: &Settings, output: &mut OutputFolder) -> Result<ExitStatus> {
    intel::configure(&mut command, &settings.selection, settings.zero_fill, &output.absolute()?)?;
    output.claim_for_intel()?;
    launcher::wait_for(&mut command)
}

fn check_dumps(captured: &[PathBuf]) -> Exit {
    if !captured.is_empty() {
        return Exit::Success;
    }
    console::error("nothing was captured: Intel's layer wrote no dump\nit may not have got in, or no dispatch matched");
    Exit::NothingFound
}

/// What the layer has said.
#[derive(Default)]
struct Log {
    attached: bool,
    ran: BTreeSet<String>,
    kernels_captured: BTreeSet<String>,
    unfinished: BTreeSet<String>,
    /// By kernel and warning, as one kernel may be captured many times.
    warnings: BTreeSet<(String, String)>,
    failures: BTreeSet<String>,
    size_limit_reached: bool,
}

impl Log {
    fn hear(&mut self, event: Event) {
        match event {
            Event::Attached => self.attached = true,
            Event::Ran { kernel } => _ = self.ran.insert(kernel),
            Event::Started { folder, kernel, warnings } => {
                self.warnings.extend(warnings.into_iter().map(|warning| (kernel.clone(), warning.to_string())));
                self.ran.insert(kernel.clone());
                self.kernels_captured.insert(kernel);
                self.unfinished.insert(folder);
            }
            Event::Finished { folder } | Event::Discarded { folder } => _ = self.unfinished.remove(&folder),
            Event::SizeLimitReached => self.size_limit_reached = true,
            Event::Failed { cause } => _ = self.failures.insert(cause),
            Event::NeedsRoom | Event::Timed(_) | Event::End | Event::Log { .. } => {}
        }
    }

    /// Says what went wrong, after the application has had its say.
    fn conclude(&self, filter: &NameFilter, captured: &[PathBuf], will_validate: bool) -> Exit {
        self.warnings
            .iter()
            .for_each(|(kernel, warning)| console::warning(&format!("`{}` {warning}", one_line(kernel))));
        for folder in &self.unfinished {
            console::warning(&format!(
                "{folder} holds inputs only: the kernel crashed, or the application ended first"
            ));
        }
        if self.size_limit_reached {
            console::warning("--max-size was reached, so later dispatches were not captured");
        }
        if !self.failures.is_empty() {
            self.failures
                .iter()
                .for_each(|cause| console::error(&format!("the layer failed, and the application ran on\n{cause}")));
            return Exit::BadInput;
        }
        let incomplete = if self.unfinished.is_empty() || will_validate { Exit::Success } else { Exit::BadInput };
        let ran: Vec<&str> = self.ran.iter().map(String::as_str).collect();
        let passed_over = filter.unmatched(&self.kernels_captured.iter().map(String::as_str).collect::<Vec<_>>());
        let cause = match filter.unmatched(&ran).first() {
            _ if ran.is_empty() && captured.is_empty() => launcher::silence(self.attached).into(),
            Some(pattern) => {
                format!("no kernel had the name `{pattern}`\nthese ran: {}", load::nearest_first(pattern, &ran))
            }
            None if self.size_limit_reached && captured.is_empty() => {
                "the first dispatch is larger than --max-size".into()
            }
            None if captured.is_empty() || !(passed_over.is_empty() || self.size_limit_reached) => {
                let of = passed_over.first().map(|pattern| format!(" of `{pattern}`")).unwrap_or_default();
                format!(
                    "no dispatch{of} was within -n or past --skip\nthese kernels ran: {}",
                    load::nearest_first("", &ran)
                )
            }
            None => return incomplete,
        };
        console::error(&if captured.is_empty() { format!("nothing was captured: {cause}") } else { cause });
        incomplete.max(Exit::NothingFound)
    }
}

use crate::console::{self, shell_word};
use crate::exit::{Exit, Result, bad_input};
use crate::launcher::{self, LaunchFlags};
use crate::os;
use clreplay_format::WorkSizes;
use clreplay_format::session::{Event, Settings, Timing};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;

/// The most work sizes and dispatch numbers that are listed for a kernel.
const MOST_LISTED: usize = 100;

/// Run an application, and rank its kernels by their time on the device
#[derive(clap::Args)]
#[command(after_help = "Example:\n  clreplay profile -- ./app --size 4096")]
pub struct Args {
    /// Print JSON in place of text
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    launch: LaunchFlags,
    /// The application and its arguments; its standard output goes to standard error
    #[arg(trailing_var_arg = true, required = true, value_name = "APP")]
    application: Vec<OsString>,
}

#[derive(Default, Serialize)]
struct KernelProfile {
    kernel: String,
    /// The start of the hash of its program and options.
    program: String,
    count: u64,
    total_ns: u64,
    max_ns: u64,
    /// The number of its slowest dispatch, for `capture -n`.
    slowest_dispatch: u64,
    /// The lowest numbers.
    dispatches: BTreeSet<u64>,
    work_sizes: BTreeSet<WorkSizes>,
    /// Dispatches that the device gave no time for.
    untimed: u64,
    capture_command: String,
}

impl KernelProfile {
    fn add(&mut self, timing: Timing) {
        let time = timing.nanoseconds.unwrap_or(0);
        if self.count == 0 || time > self.max_ns {
            (self.max_ns, self.slowest_dispatch) = (time, timing.dispatch);
        }
        self.count += 1;
        self.total_ns += time;
        self.untimed += u64::from(timing.nanoseconds.is_none());
        self.dispatches.insert(timing.dispatch);
        self.dispatches.len().checked_sub(MOST_LISTED + 1).and_then(|_| self.dispatches.pop_last());
        let work = WorkSizes { global: timing.work.global, local: timing.work.local, offset: timing.work.offset };
        self.work_sizes.extend((self.work_sizes.len() < MOST_LISTED).then_some(work));
    }
}

pub fn run(args: &Args) -> Result<Exit> {
    let mut command = launcher::command(&args.application)?;
    command.stdout(std::io::stderr());
    let (mut profiles, mut attached, mut failure) = (BTreeMap::<_, KernelProfile>::new(), false, None);
    let status = launcher::launch(command, &args.launch, &Settings::default(), |event| match event {
        Event::Timed(timings) => {
            timings.into_iter().for_each(|t| profiles.entry((t.kernel.clone(), t.program.clone())).or_default().add(t))
        }
        Event::Attached => attached = true,
        Event::Failed { cause } => failure = Some(cause),
        _ => {}
    })?;
    let application = args.application.iter().map(shell_word).collect::<Vec<_>>().join(" ");
    let finish = |((kernel, program), profile): ((String, String), KernelProfile)| {
        let capture_command =
            format!("clreplay capture -k {} -n {} -- {application}", shell_word(&kernel), profile.slowest_dispatch);
        KernelProfile { kernel, program, capture_command, ..profile }
    };
    let mut kernels: Vec<_> = profiles.into_iter().map(finish).collect();
    kernels.sort_by_key(|profile| std::cmp::Reverse(profile.total_ns));
    if args.json {
        console::json(&serde_json::json!({ "version": 1, "kernels": kernels }))
    } else {
        print(&kernels)
    }
    match failure {
        _ if !status.success() => {
            console::warning(&format!("the application ended with {}", os::describe_status(status)));
            Ok(Exit::Application(os::status_code(status)))
        }
        Some(cause) => Err(bad_input(format_args!("the layer failed, and the application ran on\n{cause}"))),
        None if kernels.is_empty() => Err(Exit::NothingFound.because(launcher::silence(attached))),
        None => Ok(Exit::Success),
    }
}

fn print(kernels: &[KernelProfile]) {
    let Some(hottest) = kernels.first() else { return };
    let total = kernels.iter().map(|profile| profile.total_ns).sum::<u64>().max(1);
    let abridged = |items: Vec<String>, shown: usize, more: bool| {
        items[..shown.min(items.len())].join(", ") + if more { ", ..." } else { "" }
    };
    let row = |profile: &KernelProfile| {
        vec![
            profile.kernel.clone(),
            profile.program.clone(),
            console::duration(profile.total_ns as f64),
            format!("{:.1}%", 100.0 * profile.total_ns as f64 / total as f64),
            profile.count.to_string(),
            console::duration(profile.total_ns as f64 / profile.count as f64),
            abridged(profile.dispatches.iter().map(u64::to_string).collect(), 4, profile.count > 4),
            abridged(profile.work_sizes.iter().map(WorkSizes::to_string).collect(), 1, profile.work_sizes.len() > 1),
        ]
    };
    let heading =
        ["kernel", "program", "time", "share", "count", "mean", "dispatches", "work sizes"].map(String::from).to_vec();
    say!("{}", console::table(&[heading].into_iter().chain(kernels.iter().map(row)).collect::<Vec<_>>()));
    say!("\nto capture the hottest:\n  {}", hottest.capture_command);
    let untimed: u64 = kernels.iter().map(|profile| profile.untimed).sum();
    if untimed > 0 {
        console::warning(&format!("the device gave no time for {}", console::count(untimed as usize, "dispatch")));
    }
}

//! Runs an application with the layer inside it.

mod environment;
pub mod intel;
mod output;

pub use output::OutputFolder;

use crate::exit::{Result, at, bad_input};
use crate::os::{self, PrivateFolder};
use clreplay_format::session::{Event, Session, Settings};
use std::ffi::OsString;
use std::process::{Command, ExitStatus};

#[derive(Debug, Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Entrance {
    #[default]
    Both,
    /// Only through OPENCL_LAYERS, which CUDA's loader ignores
    Layer,
    /// Only as a stand-in for libOpenCL
    StandIn,
}

#[derive(Debug, Clone, clap::Args)]
pub struct LaunchFlags {
    /// How to get into the application
    #[arg(long, value_enum, default_value_t)]
    entrance: Entrance,
    /// Leave on the kernel caches of pyopencl, OpenCV and SYCL, whose binaries replay on one device only
    #[arg(long)]
    pub keep_caches: bool,
}

/// The application's command, or an error if there is no such program.
pub fn command(words: &[OsString]) -> Result<Command> {
    let (program, args) =
        words.split_first().ok_or_else(|| bad_input("name the application after `--`: clreplay capture -- ./app"))?;
    if !os::is_runnable(program) {
        return Err(bad_input(format_args!("{}: not found, or not executable", program.display())));
    }
    let mut command = Command::new(program);
    command.args(args);
    Ok(command)
}

pub fn wait_for(command: &mut Command) -> Result<ExitStatus> {
    os::run_forwarding_signals(command).map_err(|error| at(command.get_program().as_ref())(error))
}

/// Hands each event of the layer to `listen` while the application runs.
pub fn launch(
    mut command: Command,
    flags: &LaunchFlags,
    settings: &Settings,
    mut listen: impl FnMut(Event) + Send,
) -> Result<ExitStatus> {
    let folder =
        PrivateFolder::new().map_err(|error| bad_input(format_args!("cannot make a temporary folder: {error}")))?;
    let (session, listener) = Session::start(folder.path(), settings).map_err(at(folder.path()))?;
    let _library = environment::prepare(&mut command, folder.path(), flags).map_err(at(folder.path()))?;
    std::thread::scope(|scope| {
        scope.spawn(|| {
            for event in listener.events() {
                let waiting = matches!(event, Event::NeedsRoom);
                listen(event);
                waiting.then(|| listener.grant_room());
            }
        });
        let status = wait_for(&mut command);
        listener.end(&session);
        status
    })
}

/// Why no kernel was seen.
pub fn silence(attached: bool) -> &'static str {
    match attached {
        true => "no kernel ran: the application used OpenCL, but dispatched nothing",
        false => {
            "the layer never got in: the application made no OpenCL call that clreplay could see\n\
             it may not use OpenCL, link its loader statically, or clear its environment (as sudo, ssh and containers do)"
        }
    }
}

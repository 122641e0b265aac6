//! One run of an application, from its command to its end.

use crate::error::{Error, Result};
use crate::options::LaunchOptions;
use crate::os::{self, PrivateFolder, SignalRelay};
use clreplay_protocol::{Event, LOG_VARIABLE, Listener, SESSION_VARIABLE, Session, Settings};
use std::ffi::OsString;
use std::process::{Command, ExitStatus};

const CACHES_OFF: [(&str, &str); 3] =
    [("PYOPENCL_NO_CACHE", "1"), ("OPENCV_OPENCL_CACHE_ENABLE", "0"), ("SYCL_CACHE_PERSISTENT", "0")];

/// The application's command, or an error if there is no such program.
pub fn command(words: &[OsString]) -> Result<Command> {
    let (program, args) = words.split_first().ok_or(Error::NoApplication)?;
    if !os::is_runnable(program) {
        return Err(Error::NotRunnable(program.into()));
    }
    let mut command = Command::new(program);
    command.args(args);
    Ok(command)
}

/// Runs the application to its end, and hands each event of the layer to `listen` meanwhile. Signals that are sent
/// to this process go to the application.
///
/// After [`Event::NeedsRoom`], the application writes no capture until `listen` has returned.
pub fn launch(
    mut command: Command,
    options: LaunchOptions,
    settings: &Settings,
    listen: impl FnMut(Event) + Send,
) -> Result<ExitStatus> {
    // The relay comes first and goes last, so that no signal ends this process while the folder exists.
    let mut relay = SignalRelay::new().map_err(Error::Signals)?;
    let folder = PrivateFolder::new().map_err(Error::NoTemporaryFolder)?;
    let (session, listener) = Session::start(folder.path(), settings).map_err(Error::at(folder.path()))?;

    let _layer = os::open_entrances(&mut command, folder.path(), options.entrance).map_err(Error::at(folder.path()))?;
    command.env(SESSION_VARIABLE, folder.path());
    if !options.keep_caches {
        command.envs(CACHES_OFF);
    }
    if log::log_enabled!(log::Level::Debug) {
        command.env(LOG_VARIABLE, "1");
    }
    log::debug!("selecting {:?}", settings.selection);

    std::thread::scope(|scope| {
        scope.spawn(|| hand_over_events(&listener, listen));
        let status = run_to_end(&mut command, &mut relay);
        listener.end(&session);
        status
    })
}

pub(crate) fn run_to_end(command: &mut Command, relay: &mut SignalRelay) -> Result<ExitStatus> {
    log::debug!("starting {command:?}");
    let status = relay.run(command).map_err(Error::at(command.get_program().as_ref()))?;
    log::debug!("the application ended with {}", os::describe_status(status));
    Ok(status)
}

fn hand_over_events(listener: &Listener, mut listen: impl FnMut(Event)) {
    for event in listener.events() {
        match event {
            Event::Log { process, message } => log::debug!(target: "clreplay_layer", "process {process}: {message}"),
            Event::NeedsRoom => {
                listen(event);
                listener.grant_room();
            }
            _ => listen(event),
        }
    }
}

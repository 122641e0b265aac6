//! The worker's side: takes requests until its parent is gone.

use super::devices::Devices;
use super::messages::{Briefing, Greeting, News, VERSION, decode};
use super::parent::Parent;
use super::task::Handler;
use crate::basics::error::{Error, Result, WorkerError};
use crate::os::{self, Channel};
use crate::run::print_log::PrintLog;
use clreplay_launcher::PrivateFolder;
use clreplay_replay::take_shortage;
use std::convert::Infallible;
use std::io::{self, BufRead, BufReader};
use std::path::Path;
use std::rc::Rc;
use std::sync::Mutex;
use std::sync::mpsc::{self, Sender};

/// Held while the user's files are being changed.
static CHANGING_FILES: Mutex<()> = Mutex::new(());

/// Changes the user's files, and keeps Ctrl-C from leaving the change half done.
pub(crate) fn uninterrupted<R>(change: impl FnOnce() -> R) -> R {
    let _held = CHANGING_FILES.lock();
    change()
}

struct Request {
    name: String,
    task: String,
    briefing: String,
}

/// Serves the parent, and ends the process when that is gone. It returns only if it cannot begin.
pub(crate) fn serve(handlers: &[Handler]) -> Result<Infallible> {
    os::become_a_worker();
    let no_parent = |error: io::Error| Error::Usage(format!("a worker needs a parent on its standard input: {error}"));
    let incoming = os::channel_to_parent().map_err(no_parent)?;
    let parent = Rc::new(Parent::new(incoming.try_clone().map_err(no_parent)?));
    let print_log = Rc::new(PrintLog(os::own_standard_output().map_err(no_parent)?));

    // The worker makes the folder itself: Ctrl-C may end the parent at any moment, but does not reach this process.
    let announce = |path: &Path| parent.send(&Greeting::Scratch(path.into()));
    let scratch = PrivateFolder::announced(&announce).unwrap_or_else(|error| {
        parent.send(&Greeting::Failed { cause: format!("cannot make a temporary folder: {error}") });
        os::exit_now()
    });
    parent.send(&Greeting::Ready { version: VERSION.into() });

    // A thread of its own notices the parent's end even while a kernel runs for ever.
    let (sender, requests) = mpsc::channel();
    let scratch_path = scratch.path().to_owned();
    std::thread::spawn(move || {
        read_requests(incoming, &sender);
        clean_up_and_exit(&scratch_path)
    });

    // The drivers are found first, as their paths may be relative. Compilers look for headers in the working folder.
    let mut devices = Devices::find(Rc::clone(&parent), Rc::clone(&print_log), scratch.path().into());
    let _ = std::env::set_current_dir(scratch.path());

    for request in requests {
        let answer = perform(handlers, &request, &parent, &mut devices);
        print_log.take().show();
        if let Some(cause) = take_shortage() {
            parent.send(&News::Shortage(cause));
        }
        parent.send(&News::Done);
        match answer {
            Ok(line) => parent.send_line(&line),
            Err(error) => parent.send(&Result::<()>::Err(error)),
        }
    }
    clean_up_and_exit(scratch.path())
}

fn read_requests(incoming: Channel, sender: &Sender<Request>) {
    let mut lines = BufReader::new(incoming).lines();
    while let (Some(Ok(name)), Some(Ok(task)), Some(Ok(briefing))) = (lines.next(), lines.next(), lines.next()) {
        if sender.send(Request { name, task, briefing }).is_err() {
            return;
        }
    }
}

fn perform(handlers: &[Handler], request: &Request, parent: &Parent, devices: &mut Devices) -> Result<String> {
    let Some(handler) = handlers.iter().find(|handler| handler.name == request.name) else {
        return Err(WorkerError::Garbled(format!("there is no task `{}`", request.name)).into());
    };
    let Briefing { failures, seating, operation } = decode(&request.briefing)?;
    parent.failures.replace(failures);
    devices.seating = seating;
    devices.work_for(operation);
    (handler.perform)(&request.task, devices)
}

fn clean_up_and_exit(scratch: &Path) -> ! {
    let _no_change_under_way = CHANGING_FILES.lock();
    // Windows does not remove a working folder.
    let _ = std::env::set_current_dir(scratch.join(".."));
    PrivateFolder::remove(scratch);
    os::exit_now()
}

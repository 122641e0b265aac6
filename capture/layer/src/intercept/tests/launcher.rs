//! Runs a test's application in a session and a process of its own, as the command would.

use super::application::BUFFER_SIZE;
use crate::own_process::{assert_ran, command_for};
use clreplay_format::{Capture, Dispatch, Reader, Side};
use clreplay_protocol::{Event, Extras, LaunchList, SESSION_VARIABLE, Session, Settings};
use std::thread;
use tempfile::TempDir;

/// What one run of an application has left.
pub struct Launched {
    pub events: Vec<Event>,
    pub output: TempDir,
    pub list: LaunchList,
}

/// Runs `application` with these settings, and with these variables set.
pub fn launch(settings: Settings, variables: &[&str], application: impl FnOnce()) -> Launched {
    launch_with(settings, &Extras::default(), true, variables, application)
}

/// The same with extras, and with a folder for captures only if it `captures`.
pub fn launch_with(
    mut settings: Settings,
    extras: &Extras,
    captures: bool,
    variables: &[&str],
    application: impl FnOnce(),
) -> Launched {
    let mut command = command_for(application);
    let folder = TempDir::new().unwrap();
    let output = TempDir::new().unwrap();
    if captures {
        settings.output = Some(output.path().as_os_str().as_encoded_bytes().into());
    }

    let (session, listener) = Session::start(folder.path(), &settings).unwrap();
    session.set_extras(extras).unwrap();
    listener.grant_room();
    command.env(SESSION_VARIABLE, folder.path());
    for variable in variables {
        command.env(variable, "1");
    }

    let events = thread::scope(|scope| {
        let listening = scope.spawn(|| listener.events().collect::<Vec<_>>());
        let ended = command.output();
        listener.end(&session);

        let events = listening.join().unwrap();
        assert_ran(&ended.unwrap(), &format!("{events:#?}"));
        events
    });
    Launched { events, output, list: LaunchList::read(&session).unwrap() }
}

impl Launched {
    /// The captures that the layer has finished, in that order.
    pub fn captures(&self) -> Vec<Capture> {
        let mut captures = Vec::new();
        for event in &self.events {
            if let Event::Finished { folder } = event {
                captures.push(Capture::open(self.output.path().join(folder)).unwrap());
            }
        }
        captures
    }

    pub fn captured_numbers(&self) -> Vec<u64> {
        self.captures().iter().map(|capture| capture.dispatch.origin.dispatch).collect()
    }

    pub fn listed_numbers(&self) -> Vec<u64> {
        let dispatches: Vec<Dispatch> = self.list.dispatches().unwrap();
        dispatches.iter().map(|dispatch| dispatch.origin.dispatch).collect()
    }

    /// For each capture, the value of its buffer's bytes before and after the kernel.
    pub fn snapshots(&self) -> Vec<[u8; 2]> {
        self.captures().iter().map(|capture| [Side::Before, Side::After].map(|side| value_in(capture, side))).collect()
    }

    pub fn failures(&self) -> Vec<&str> {
        let mut causes = Vec::new();
        for event in &self.events {
            if let Event::Failed { cause } = event {
                causes.push(cause.as_str());
            }
        }
        causes
    }

    pub fn log(&self) -> String {
        let mut log = String::new();
        for event in &self.events {
            if let Event::Log { message, .. } = event {
                log.push_str(message);
                log.push('\n');
            }
        }
        log
    }

    pub fn folder_count(&self) -> usize {
        self.output.path().read_dir().unwrap().count()
    }
}

fn value_in(capture: &Capture, side: Side) -> u8 {
    let bytes = Reader::default().read(capture.memory(0, side).unwrap(), 0..BUFFER_SIZE).unwrap();
    assert_eq!(bytes, [bytes[0]; BUFFER_SIZE], "the snapshot is torn");
    bytes[0]
}

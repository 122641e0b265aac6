//! The private folder through which a launcher and the application's processes talk.

use crate::aside::Aside;
use crate::board::BoardFile;
use crate::event::{Event, Member};
use crate::observation::{Interest, Observation};
use crate::os::Mailbox;
use crate::rank::Rank;
use crate::settings::{Extras, SESSION_VARIABLE, Settings};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

const SETTINGS: &str = "settings.json";
const EXTRAS: &str = "extras.json";
const LEDGER: &str = "ledger";
/// A file that the launcher keeps locked until the output folder is ready.
const ROOM: &str = "room";
const LARGEST_MESSAGE: usize = 128 << 10;

/// A counter that all the processes of a session share.
#[derive(Debug, Clone, Copy)]
pub enum Counter {
    Processes = 0,
    Bytes = 1,
}

/// One run of an application, as any of its processes sees it.
#[derive(Debug, Clone)]
pub struct Session {
    pub folder: PathBuf,
}

impl Session {
    pub fn start(folder: &Path, settings: &Settings) -> io::Result<(Self, Listener)> {
        fs::write(folder.join(SETTINGS), serde_json::to_vec(settings)?)?;
        fs::write(folder.join(LEDGER), [0; 16])?;

        let room = File::create(folder.join(ROOM))?;
        // Without locks, a new capture only misses the name of the old one that it replaces.
        let _ = room.lock();

        let board = BoardFile::create(folder)?;
        let listener =
            Listener { mailbox: Mailbox::create(folder, LARGEST_MESSAGE)?, room, board, asides: Mutex::default() };
        let session = Self { folder: folder.to_owned() };
        session.set_extras(&Extras::default())?;
        Ok((session, listener))
    }

    /// The session that this process was started in, if it is still running.
    pub fn join() -> Option<(Self, Settings)> {
        let session = Self { folder: std::env::var_os(SESSION_VARIABLE)?.into() };
        let settings = session.settings().ok()?;
        Some((session, settings))
    }

    pub fn settings(&self) -> io::Result<Settings> {
        Ok(serde_json::from_slice(&fs::read(self.folder.join(SETTINGS))?)?)
    }

    /// Adds to the settings. Call it before the application starts.
    pub fn set_extras(&self, extras: &Extras) -> io::Result<()> {
        fs::write(self.folder.join(EXTRAS), serde_json::to_vec(extras)?)
    }

    pub fn extras(&self) -> io::Result<Extras> {
        Ok(serde_json::from_slice(&fs::read(self.folder.join(EXTRAS))?)?)
    }

    /// Makes this process one of [`Listener::members`].
    pub fn introduce_this_process(&self) -> io::Result<()> {
        let member = Member { process: std::process::id(), rank: Rank::of_this_process() };
        self.send_aside(&Aside::Joined(member))
    }

    /// Makes a kernel one of [`Listener::kernels_with_other_values`].
    pub fn tell_of_other_values(&self, kernel: &str) -> io::Result<()> {
        self.send_aside(&Aside::OtherValues { kernel: kernel.into() })
    }

    /// Adds to [`Listener::observations`].
    pub fn observe(&self, observation: Observation) -> io::Result<()> {
        self.send_aside(&Aside::Observed(observation))
    }

    /// Makes a capture one of [`Listener::interests`], or takes it out again.
    pub fn tell_interest(&self, folder: String, interest: Option<Interest>) -> io::Result<()> {
        self.send_aside(&Aside::Interest { folder, interest })
    }

    fn send_aside(&self, aside: &Aside) -> io::Result<()> {
        Mailbox::post(&self.folder, &serde_json::to_vec(aside)?)
    }

    pub fn send(&self, event: &Event) -> io::Result<()> {
        Mailbox::post(&self.folder, &serde_json::to_vec(event)?)
    }

    /// Waits until the launcher calls [`Listener::grant_room`], or has ended. clreplay's own layer never waits.
    pub fn wait_for_room(&self) -> io::Result<()> {
        let room = File::open(self.folder.join(ROOM))?;
        self.send(&Event::NeedsRoom)?;
        loop {
            match room.lock_shared() {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                _ => return Ok(()),
            }
        }
    }

    /// Adds to a counter, and returns what it was before.
    pub fn add(&self, counter: Counter, amount: u64) -> io::Result<u64> {
        let mut ledger = OpenOptions::new().read(true).write(true).open(self.folder.join(LEDGER))?;
        ledger.lock()?;
        let before = add_in_file(&mut ledger, counter, amount);
        // Closing is not enough: a child forked meanwhile would keep the lock. Wine reports a failure in vain.
        let _ = ledger.unlock();
        before
    }
}

fn add_in_file(ledger: &mut File, counter: Counter, amount: u64) -> io::Result<u64> {
    let position = SeekFrom::Start(counter as u64 * 8);
    let mut bytes = [0; 8];
    ledger.seek(position)?;
    ledger.read_exact(&mut bytes)?;
    let before = u64::from_le_bytes(bytes);

    ledger.seek(position)?;
    ledger.write_all(&(before + amount).to_le_bytes())?;
    Ok(before)
}

/// The launcher's end of a session.
pub struct Listener {
    mailbox: Mailbox,
    room: File,
    board: BoardFile,
    asides: Mutex<Asides>,
}

/// What the processes have said beside their events.
#[derive(Default)]
struct Asides {
    members: Vec<Member>,
    kernels_with_other_values: BTreeSet<String>,
    observations: Vec<Observation>,
    interests: BTreeMap<String, Interest>,
}

impl Listener {
    /// Lets the processes write their captures, from now on.
    pub fn grant_room(&self) {
        let _ = self.room.unlock();
    }

    /// Ends [`Self::events`] after those that have been sent.
    pub fn end(&self, session: &Session) {
        // A process that misses this stops when its next message fails.
        let _ = self.board.close();
        // The application may have emptied the temporary folder.
        if session.send(&Event::End).is_err() {
            self.mailbox.close();
        }
    }

    /// Every event up to [`Event::End`].
    pub fn events(&self) -> impl Iterator<Item = Event> {
        let mut buffer = vec![0; LARGEST_MESSAGE];
        std::iter::from_fn(move || self.next_event(&mut buffer))
    }

    /// The processes that have introduced themselves among the events so far.
    pub fn members(&self) -> Vec<Member> {
        self.locked_asides().members.clone()
    }

    /// The kernels of which a unique selection has passed over a dispatch with other by-value arguments.
    pub fn kernels_with_other_values(&self) -> BTreeSet<String> {
        self.locked_asides().kernels_with_other_values.clone()
    }

    /// What the processes have seen go wrong, in the order in which they said so.
    pub fn observations(&self) -> Vec<Observation> {
        self.locked_asides().observations.clone()
    }

    /// The captures that are to be checked, by the names of their folders.
    pub fn interests(&self) -> BTreeMap<String, Interest> {
        self.locked_asides().interests.clone()
    }

    /// Why a process stopped recording, if it could not send that as an event.
    pub fn alarm(&self) -> Option<String> {
        self.board.alarm().unwrap_or_else(|error| Some(format!("its board cannot be read: {error}")))
    }

    fn locked_asides(&self) -> MutexGuard<'_, Asides> {
        self.asides.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn next_event(&self, buffer: &mut [u8]) -> Option<Event> {
        loop {
            let message = match self.mailbox.receive(buffer) {
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                Ok(0) | Err(_) => return None,
                Ok(size) => &buffer[..size],
            };
            let error = match serde_json::from_slice(message) {
                Ok(Event::End) => return None,
                Ok(event) => return Some(event),
                Err(error) => error,
            };

            let Ok(aside) = serde_json::from_slice(message) else {
                return Some(Event::Failed { cause: format!("a garbled message: {error}") });
            };
            let mut asides = self.locked_asides();
            match aside {
                Aside::Joined(member) if asides.members.contains(&member) => {}
                Aside::Joined(member) => asides.members.push(member),
                Aside::OtherValues { kernel } => {
                    asides.kernels_with_other_values.insert(kernel);
                }
                Aside::Observed(observation) => asides.observations.push(observation),
                Aside::Interest { folder, interest: Some(interest) } => {
                    asides.interests.insert(folder, interest);
                }
                Aside::Interest { folder, interest: None } => {
                    asides.interests.remove(&folder);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn start() -> (tempfile::TempDir, Session, Listener) {
        // Longer than a socket's address may be.
        let folder = tempfile::Builder::new().prefix(&"long".repeat(40)).tempdir().unwrap();
        let (session, listener) = Session::start(folder.path(), &Settings::default()).unwrap();
        (folder, session, listener)
    }

    #[test]
    fn events_arrive_in_order_until_the_end() {
        let (_folder, session, listener) = start();
        session.send(&Event::Attached).unwrap();
        session.send(&Event::Ran { kernel: "blur".into() }).unwrap();
        listener.end(&session);

        let events: Vec<_> = listener.events().collect();
        assert!(matches!(&events[..], [Event::Attached, Event::Ran { kernel }] if kernel == "blur"), "{events:?}");
    }

    #[test]
    fn a_garbled_message_is_a_failure() {
        let (folder, _session, listener) = start();
        Mailbox::post(folder.path(), b"{").unwrap();
        assert!(matches!(listener.events().next(), Some(Event::Failed { .. })));
    }

    #[test]
    fn counters_lose_no_addition_and_stay_apart() {
        let (_folder, session, _listener) = start();
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| {
                    for _ in 0..50 {
                        session.add(Counter::Bytes, 3).unwrap();
                    }
                });
            }
        });
        assert_eq!(session.add(Counter::Bytes, 0).unwrap(), 600);
        assert_eq!(session.add(Counter::Processes, 0).unwrap(), 0);
    }
}

//! The two-way channel between a worker and its parent: two pipes, and a thread that gives reading a time-out.
//!
//! Neither pipe is the worker's standard input. While a thread waits on that, a driver's C library could not start,
//! since it examines the standard handles.

use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle, RawHandle};
use std::os::windows::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{ptr, thread};
use windows_sys::Win32::Foundation::{DUPLICATE_SAME_ACCESS, DuplicateHandle};
use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, GetCurrentProcess};

/// Starts the line by which a parent names the pipes.
const INTRODUCTION: &str = "clreplay-pipes ";
const LARGEST_PIECE: usize = 64 << 10;

pub(crate) struct Channel {
    incoming: Arc<Mutex<Incoming>>,
    outgoing: PipeWriter,
}

struct Incoming {
    pieces: Receiver<Vec<u8>>,
    unread: io::Cursor<Vec<u8>>,
    patience: Duration,
}

impl Channel {
    fn new(mut incoming: PipeReader, outgoing: PipeWriter) -> io::Result<Self> {
        let (sender, pieces) = mpsc::channel();
        thread::Builder::new().spawn(move || {
            let mut buffer = vec![0; LARGEST_PIECE];
            while let Ok(size @ 1..) = incoming.read(&mut buffer) {
                let _ = sender.send(buffer[..size].to_vec());
            }
        })?;

        let incoming = Incoming { pieces, unread: io::Cursor::default(), patience: Duration::MAX };
        Ok(Self { incoming: Arc::new(Mutex::new(incoming)), outgoing })
    }

    pub(crate) fn try_clone(&self) -> io::Result<Self> {
        Ok(Self { incoming: Arc::clone(&self.incoming), outgoing: self.outgoing.try_clone()? })
    }

    pub(crate) fn set_read_timeout(&self, patience: Option<Duration>) -> io::Result<()> {
        self.incoming().patience = patience.unwrap_or(Duration::MAX);
        Ok(())
    }

    fn incoming(&self) -> MutexGuard<'_, Incoming> {
        self.incoming.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Read for Channel {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let mut incoming = self.incoming();
        let size = incoming.unread.read(out)?;
        if size > 0 {
            return Ok(size);
        }

        match incoming.pieces.recv_timeout(incoming.patience) {
            Ok(piece) => incoming.unread = io::Cursor::new(piece),
            Err(RecvTimeoutError::Timeout) => return Err(ErrorKind::TimedOut.into()),
            Err(RecvTimeoutError::Disconnected) => return Ok(0),
        }
        incoming.unread.read(out)
    }
}

impl Write for &Channel {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        (&self.outgoing).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Starts a program with a two-way channel. It has a process group of its own, so that Ctrl-C reaches it only as the
/// end of that channel.
pub(crate) fn spawn_with_channel(mut command: Command) -> io::Result<(Child, Channel)> {
    let (their_incoming, outgoing) = io::pipe()?;
    let (incoming, their_outgoing) = io::pipe()?;
    let mut child = command.stdin(Stdio::piped()).creation_flags(CREATE_NEW_PROCESS_GROUP).spawn()?;

    // If this fails, the child has ended, and the channel will say so.
    let _ = introduce(&mut child, [their_incoming.into(), their_outgoing.into()]);
    Ok((child, Channel::new(incoming, outgoing)?))
}

/// Gives a child its ends of the pipes. Had it inherited them, so would any other that starts meanwhile.
fn introduce(child: &mut Child, pipes: [OwnedHandle; 2]) -> io::Result<()> {
    let mut input = child.stdin.take().expect("it is piped");
    let incoming = copy_into(child, &pipes[0])?;
    let outgoing = copy_into(child, &pipes[1])?;
    writeln!(input, "{INTRODUCTION}{incoming} {outgoing}")
}

/// The number of the copy, in the child.
fn copy_into(child: &Child, handle: &OwnedHandle) -> io::Result<usize> {
    let (ours, child) = (handle.as_raw_handle(), child.as_raw_handle());
    let mut copy = ptr::null_mut();
    // SAFETY: open handles, and a place for the answer.
    let copied = unsafe { DuplicateHandle(GetCurrentProcess(), ours, child, &mut copy, 0, 0, DUPLICATE_SAME_ACCESS) };
    if copied != 0 { Ok(copy.addr()) } else { Err(io::Error::last_os_error()) }
}

pub(crate) fn channel_to_parent() -> io::Result<Channel> {
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let [incoming, outgoing] = pipes_named_by(&line).ok_or_else(|| io::Error::other("it names no pipes"))?;

    // SAFETY: the parent has put them into this process, for this function alone.
    unsafe { Channel::new(PipeReader::from_raw_handle(incoming), PipeWriter::from_raw_handle(outgoing)) }
}

fn pipes_named_by(line: &str) -> Option<[RawHandle; 2]> {
    let (incoming, outgoing) = line.strip_prefix(INTRODUCTION)?.trim_end().split_once(' ')?;
    Some([incoming.parse().ok()?, outgoing.parse().ok()?].map(ptr::without_provenance_mut))
}

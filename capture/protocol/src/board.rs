//! A small file of the session that each process maps into its memory as it starts.
//!
//! Memory stays within reach when the socket does not: at the limit of descriptors, as another user, behind a
//! `chroot`, or when the folder is gone.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::atomic::{AtomicU8, Ordering::SeqCst};

/// The byte that the launcher sets when it stops listening.
const CLOSED: usize = 0;
/// The byte that the first process sets which cannot report.
const ALARM: usize = 1;
/// Where that process writes its cause, up to a zero.
const CAUSE: usize = 2;

/// The board, as a process of the application has mapped it.
#[derive(Clone, Copy)]
pub struct Board(pub &'static [AtomicU8; Board::SIZE]);

impl Board {
    /// Its name in the session's folder.
    pub const FILE: &str = "board";
    pub const SIZE: usize = 4096;

    pub fn is_closed(self) -> bool {
        self.0[CLOSED].load(SeqCst) != 0
    }

    /// Tells the launcher that this process has stopped recording. Only the first cause is kept.
    pub fn raise_alarm(self, cause: &str) {
        if self.0[ALARM].swap(1, SeqCst) != 0 {
            return;
        }
        for (cell, byte) in self.0[CAUSE..].iter().zip(cause.bytes()) {
            cell.store(byte, SeqCst);
        }
    }
}

/// The board, as the launcher has it open.
pub(crate) struct BoardFile(File);

impl BoardFile {
    pub(crate) fn create(folder: &Path) -> io::Result<Self> {
        let mut file = OpenOptions::new().read(true).write(true).create_new(true).open(folder.join(Board::FILE))?;
        // Written and not just sized, so that a store to the mapping needs no more room on the disk.
        file.write_all(&[0; Board::SIZE])?;
        Ok(Self(file))
    }

    pub(crate) fn close(&self) -> io::Result<()> {
        let mut file = &self.0;
        file.seek(SeekFrom::Start(CLOSED as u64))?;
        file.write_all(&[1])
    }

    /// The cause that a process has given, if one has raised the alarm.
    pub(crate) fn alarm(&self) -> io::Result<Option<String>> {
        let mut file = &self.0;
        let mut bytes = [0; Board::SIZE];
        file.rewind()?;
        file.read_exact(&mut bytes)?;
        if bytes[ALARM] == 0 {
            return Ok(None);
        }

        let cause = bytes[CAUSE..].split(|&byte| byte == 0).next().unwrap_or_default();
        Ok(Some(String::from_utf8_lossy(cause).into()))
    }
}

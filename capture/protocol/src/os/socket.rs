//! The mailbox on Linux: a socket in the session's folder.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixDatagram;
use std::path::Path;

const SOCKET: &str = "events";

/// Receives whole messages from any number of processes. It needs no disk space, so a full disk can be reported.
pub(crate) struct Mailbox(UnixDatagram);

impl Mailbox {
    /// A larger message arrives cut short.
    pub(crate) fn create(folder: &Path, _largest_message: usize) -> io::Result<Self> {
        with_socket_path(folder, |path| UnixDatagram::bind(path)).map(Self)
    }

    pub(crate) fn receive(&self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.recv(buffer)
    }

    pub(crate) fn close(&self) {
        let _ = self.0.shutdown(std::net::Shutdown::Read);
    }

    /// Sends one message, and keeps no descriptor open: applications close the ones that they do not know.
    pub(crate) fn post(folder: &Path, message: &[u8]) -> io::Result<()> {
        loop {
            match with_socket_path(folder, |path| UnixDatagram::unbound()?.send_to(message, path)) {
                Ok(_) => return Ok(()),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
    }
}

/// Lends a short path to the socket. A socket's address holds about 100 bytes, and the folder's path may have more.
fn with_socket_path<R>(folder: &Path, using: impl FnOnce(&Path) -> io::Result<R>) -> io::Result<R> {
    let opened = File::open(folder)?;
    let alias = Path::new("/proc/self/fd").join(opened.as_raw_fd().to_string());
    if alias.exists() { using(&alias.join(SOCKET)) } else { using(&folder.join(SOCKET)) }
}

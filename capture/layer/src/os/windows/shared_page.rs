//! Takes hold of the session, whose folder is the one that this library lies in.
//!
//! So a process finds it even if its parent has given it an environment of its own.

use super::libraries::own_path;
use crate::os::board::map_board;
use clreplay_format::os::real_path;
use clreplay_protocol::injection::INJECTION_FILE;
use clreplay_protocol::{Board, SESSION_VARIABLE, Session};
use std::path::PathBuf;
use std::sync::LazyLock;
use std::{env, process};

static SESSION: LazyLock<Option<(Session, Board)>> = LazyLock::new(|| {
    // A test has the layer in its executable.
    let folder: PathBuf =
        if cfg!(test) { env::var_os(SESSION_VARIABLE)?.into() } else { real_path(own_path()?.parent()?).ok()? };
    let board = map_board(&folder)?;
    Some((Session { folder }, board))
});

/// The session that this process was started in, and its board.
pub fn session() -> Option<(Session, Board)> {
    SESSION.clone()
}

/// Whether the launcher has chosen the entrance by injection.
pub fn is_injected() -> bool {
    SESSION.as_ref().is_some_and(|(session, _)| session.folder.join(INJECTION_FILE).exists())
}

/// Tells the launcher of a failure, without a lock or a file.
pub fn raise_alarm(cause: &str) {
    if let Some((_, board)) = *SESSION {
        board.raise_alarm(&format!("process {} {cause}", process::id()));
    }
}

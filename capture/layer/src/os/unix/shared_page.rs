//! Takes hold of the session as the library is loaded.
//!
//! By its first OpenCL call, the application may have cleared its environment or become another user.

use crate::os::board::map_board;
use clreplay_protocol::{Board, SESSION_VARIABLE, Session};
use std::path::PathBuf;
use std::sync::LazyLock;

static AT_LOAD: LazyLock<Option<(Session, Board)>> = LazyLock::new(|| {
    let folder = PathBuf::from(std::env::var_os(SESSION_VARIABLE)?);
    let board = map_board(&folder)?;
    Some((Session { folder }, board))
});

#[used]
#[unsafe(link_section = ".init_array")]
static ON_LOAD: extern "C" fn() = take_hold;

extern "C" fn take_hold() {
    // SAFETY: this thread's `errno` is always valid. The application expects it to be untouched in `main`.
    unsafe {
        let errno = *libc::__errno_location();
        LazyLock::force(&AT_LOAD);
        *libc::__errno_location() = errno;
    }
}

/// The session that this process was started in, and its board.
pub fn session() -> Option<(Session, Board)> {
    // The linker takes from an archive only what something refers to.
    std::hint::black_box(&ON_LOAD);
    AT_LOAD.clone()
}

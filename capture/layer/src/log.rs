//! The diagnostic log, which the launcher prints for `-v`.

use clreplay_protocol::{Event, LOG_VARIABLE, Session};
use std::fmt;
use std::sync::OnceLock;

/// The most characters of text in one event. The launcher takes an event that is too large for a failure.
pub const LONGEST_TEXT: usize = 2000;

/// Where the lines go. None if the log is off.
static DESTINATION: OnceLock<Option<Session>> = OnceLock::new();

/// Adds a line to the log. If the log is off, the arguments are not evaluated.
///
/// Sending can block, so never use this under a registry's lock, or on the path that every call takes.
macro_rules! debug {
    ($($format:tt)*) => {
        if let Some(session) = $crate::log::destination() {
            $crate::log::send(session, format_args!($($format)*));
        }
    };
}
pub(crate) use debug;

/// Turns the log on, if the launcher has asked for it.
pub fn start(session: &Session) {
    DESTINATION.get_or_init(|| {
        std::env::var_os(LOG_VARIABLE)?;
        Some(session.clone())
    });
}

#[inline]
pub fn destination() -> Option<&'static Session> {
    DESTINATION.get()?.as_ref()
}

#[cold]
pub fn send(session: &Session, line: fmt::Arguments) {
    let message = line.to_string().chars().take(LONGEST_TEXT).collect();
    // A lost line must not cost the capture.
    let _ = session.send(&Event::Log { process: std::process::id(), message });
}

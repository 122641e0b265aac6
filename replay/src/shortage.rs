//! Failures for want of memory or of the device, which another process may have caused.

use crate::error::Error;
use std::sync::{Mutex, PoisonError};

static LAST: Mutex<Option<String>> = Mutex::new(None);

/// The last failure in this process for want of memory or of the device, if there was one since the last call.
///
/// Replaying may succeed when other processes have ended. That is also told of a failure that a caller has put up
/// with, such as that of a probe.
pub fn take_shortage() -> Option<String> {
    LAST.lock().unwrap_or_else(PoisonError::into_inner).take()
}

pub(crate) fn as_shortage(error: impl Into<Error>) -> Error {
    let error = error.into();
    *LAST.lock().unwrap_or_else(PoisonError::into_inner) = Some(error.to_string());
    error
}

//! This crate's error.

use std::fmt;

/// Why there is no result.
#[derive(Debug, Clone)]
pub enum Error {
    /// The capture is damaged or incomplete.
    Capture(clreplay_format::Error),
    /// It could not be replayed: no device, a build failure, a missing feature, or a failed call.
    Replay(String),
}

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// A failure that lies in the device, so that another may do better.
    pub(crate) fn wrong_device(cause: impl fmt::Display) -> Self {
        Self::Replay(format!("{cause}\ntry another device: clreplay devices"))
    }
}

impl From<clreplay_format::Error> for Error {
    fn from(error: clreplay_format::Error) -> Self {
        Self::Capture(error)
    }
}

impl From<opencl3::error_codes::ClError> for Error {
    fn from(error: opencl3::error_codes::ClError) -> Self {
        Self::Replay(format!("an OpenCL call failed with {error}"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Capture(error) => error.fmt(f),
            Self::Replay(cause) => f.write_str(cause),
        }
    }
}

impl std::error::Error for Error {}

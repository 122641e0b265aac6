//! Why the layer's own work can fail.

use std::ffi::CStr;
use std::{fmt, io};

pub type Result<T> = std::result::Result<T, LayerError>;

/// A failure of the layer's own work. The application never sees one.
#[derive(Debug)]
pub enum LayerError {
    /// The driver refused a call of ours.
    Call { what: &'static str, status: i32 },
    /// The driver lacks the calls of OpenCL 1.2.
    DriverTooOld,
    /// The platform lacks an extension function.
    MissingFunction(&'static CStr),
    /// The host has no memory to spare.
    NoHostMemory { size: usize },
    /// A recording's thread could not be started.
    NoThread(io::Error),
    /// The process was forked while another thread was in the middle of the layer's work.
    ForkedMidway,
    /// A capture could not be written.
    Store(clreplay_format::Error),
    /// The list of launches could not be written.
    List(io::Error),
}

impl fmt::Display for LayerError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Call { what, status } => write!(f, "{what} failed with OpenCL error {status}"),
            Self::DriverTooOld => f.write_str("capturing needs OpenCL 1.2 or later"),
            Self::MissingFunction(name) => write!(f, "the platform lacks {name:?}"),
            Self::NoHostMemory { size } => {
                let mebibytes = size.div_ceil(1 << 20).max(1);
                write!(f, "memory is too short to spare {mebibytes} MiB; raise the limit, or select smaller dispatches")
            }
            Self::NoThread(error) => write!(f, "cannot start a thread: {error}"),
            Self::ForkedMidway => f.write_str("its process was forked in the middle of another capture"),
            Self::Store(error) => error.fmt(f),
            Self::List(error) => write!(f, "cannot write to the temporary folder: {error}"),
        }
    }
}

impl From<clreplay_format::Error> for LayerError {
    fn from(error: clreplay_format::Error) -> Self {
        Self::Store(error)
    }
}

/// Turns the status of a call to the driver into a result.
pub fn check(status: i32, what: &'static str) -> Result<()> {
    if status == opencl_sys::CL_SUCCESS { Ok(()) } else { Err(LayerError::Call { what, status }) }
}

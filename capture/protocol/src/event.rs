//! What the layer tells the launcher.

use crate::rank::Rank;
use serde::{Deserialize, Serialize};
use std::fmt;

/// One message from a process of the application.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Event {
    /// The layer is inside a process that uses OpenCL.
    Attached,
    /// The first dispatch of a kernel of this name in a process.
    Ran { kernel: String },
    /// A process is about to write its first capture, and waits until the launcher has made room for it.
    NeedsRoom,
    /// A dispatch's inputs are on disk.
    Started { folder: String, kernel: String, warnings: Vec<Limitation> },
    /// A dispatch's outputs are on disk too.
    Finished { folder: String },
    /// A dispatch's folder is gone again, because the kernel never ran or the disk had no room.
    Discarded { folder: String },
    /// The captures have used up their share of the disk, and the layer has stopped.
    SizeLimitReached,
    /// The layer has stopped, and the application runs on.
    Failed { cause: String },
    /// Dispatches have ended, in a profile.
    Timed(Vec<Timing>),
    /// The launcher's own last message: nothing more will come.
    End,
    /// A line of the diagnostic log. It travels here since the application may have closed its standard error.
    Log { process: u32, message: String },
}

/// A process of the application that uses OpenCL.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Member {
    pub process: u32,
    pub rank: Option<Rank>,
}

/// What keeps a capture from replaying everywhere. Its text follows the kernel's name.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Limitation {
    Unsupported { cause: String },
    BinaryOnly,
}

impl fmt::Display for Limitation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unsupported { cause } => write!(f, "cannot be replayed: {cause}"),
            Self::BinaryOnly => f.write_str(
                "holds only a device binary, as other kernels may, so it replays on this kind of device alone; \
                 to get the source, capture once with the application's kernel cache cleared",
            ),
        }
    }
}

/// How long one dispatch took on the device.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Timing {
    pub kernel: String,
    pub program: String,
    pub work: TimedSizes,
    pub dispatch: u64,
    /// None if the device did not say, as for a kernel inside a command buffer.
    pub nanoseconds: Option<u64>,
}

/// The work sizes of a timed dispatch.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TimedSizes {
    pub global: Vec<u64>,
    pub local: Option<Vec<u64>>,
    pub offset: Option<Vec<u64>>,
}

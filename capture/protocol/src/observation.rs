//! What the layer sees go wrong in a run, and why it keeps a dispatch for `check`.

use crate::event::TimedSizes;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// Something that only the run shows. Rejections and failed builds are told in any session, the rest only to `check`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Observation {
    Rejected(Rejection),
    FailedBuild(FailedBuild),
    /// The device has given up on the kernel of this capture.
    KernelFailed {
        folder: String,
    },
    /// The kernel of this capture took too long, and the layer is about to end its process.
    TimedOut {
        folder: String,
    },
    /// A command that is no kernel reads memory of which nobody has written a byte.
    UnwrittenRead {
        moment: Moment,
        command: String,
    },
    Unordered(Box<Unordered>),
    /// Something that may be at fault was let go, and so is all that is like it from now on.
    Gap {
        moment: Moment,
        gap: Gap,
    },
}

/// A place in the order of a run.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Moment {
    /// The process's label, as in the names of its captures.
    pub process: String,
    /// The number of the dispatch, or of the next one.
    pub dispatch: u64,
}

/// A launch that the driver has refused.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Rejection {
    pub moment: Moment,
    /// None if the call named no valid kernel.
    pub kernel: Option<String>,
    /// The error's name.
    pub error: String,
    pub work: Option<TimedSizes>,
    /// The rule that the call breaks, if that is known.
    pub reason: Option<String>,
}

impl Rejection {
    /// How many of one kernel and error a process tells of.
    pub const MOST_TOLD: u64 = 100;
}

/// A build, a compilation or a link that has ended with an error.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FailedBuild {
    pub moment: Moment,
    /// The function that was called.
    pub call: String,
    /// The error's name.
    pub error: String,
    /// The line of the log that has its first error.
    pub first_error: Option<String>,
    /// The name of the folder with its files, if they are kept.
    pub folder: Option<String>,
}

impl FailedBuild {
    /// Starts the name of a build's folder. The folder is there before the build starts, and goes if that succeeds.
    pub const FOLDER_PREFIX: &str = "build-";
    pub const OPTIONS: &str = "options.txt";
    pub const LOG: &str = "log.txt";
}

/// Two commands that can reach the same bytes, and that nothing orders. One of them may write.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Unordered {
    pub moment: Moment,
    /// In the order in which they were enqueued.
    pub sides: [Party; 2],
    pub in_one_queue: bool,
    /// The bytes that both can reach, from the start of the whole buffer. It may lack some.
    pub shared: Vec<Range<usize>>,
    /// Whether what they have changed shows a race, with no experiment.
    pub is_likely: bool,
}

/// One of two unordered commands.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Party {
    /// The kernel, or else the function that was called.
    pub name: String,
    /// False if it is known only to read.
    pub may_write: bool,
    pub dispatch: Option<PartyDispatch>,
}

/// One argument of a dispatch.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PartyDispatch {
    pub number: u64,
    pub argument: usize,
    pub argument_name: String,
    /// Where the argument starts in the whole buffer.
    pub start: usize,
    /// The name of its capture, unless that is gone.
    pub folder: Option<String>,
}

/// What `check` does not get to see.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Gap {
    /// Further dispatches of this kernel wrote new NaNs.
    Nans { kernel: String },
    /// Further dispatches of this kernel were given memory that nobody wrote.
    Unwritten { kernel: String },
    /// These commands were unordered in further ways.
    Unordered { commands: [String; 2] },
    /// Commands were forgotten before the application had waited for them.
    Order,
    /// There is no room for further kernels.
    Room,
}

/// Why a capture is to be checked.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Interest {
    /// Whether it is of interest whatever becomes of the suspects below.
    pub is_sample: bool,
    pub nans: Option<NewNans>,
    pub untouched: Vec<Untouched>,
}

impl Interest {
    pub fn sample() -> Self {
        Self { is_sample: true, ..Self::default() }
    }
}

/// A part of an argument that only kernels can have written, and that they have not changed.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Untouched {
    pub argument: usize,
    /// Where the argument starts in the whole buffer, from whose start `ranges` count too.
    pub start: usize,
    pub ranges: Vec<Range<usize>>,
    pub given_to: Vec<PartyDispatch>,
}

/// The NaNs that a dispatch has written.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct NewNans {
    /// The argument and the offset of the first.
    pub argument: String,
    pub offset: usize,
    pub count: u64,
    /// Whether the types say that they are floating-point numbers.
    pub are_typed: bool,
    /// Whether its inputs had some already.
    pub may_be_inherited: bool,
}

//! Exit codes, and the errors that lead to them.

use serde::{Deserialize, Serialize};
use std::fmt::Display;
use std::path::Path;

/// In rising order of precedence, for a run in which several apply.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Exit {
    #[default]
    Success,
    NothingFound,
    Different,
    CannotReplay,
    /// Bad usage, a damaged or incomplete capture, or a failure of the layer.
    BadInput,
    ApplicationFailed,
    /// The application's own status.
    Application(u8),
}

impl Exit {
    pub fn code(self) -> u8 {
        match self {
            Self::Success => 0,
            Self::Different => 1,
            Self::BadInput => 2,
            Self::CannotReplay => 3,
            Self::NothingFound => 4,
            Self::ApplicationFailed => 5,
            Self::Application(status) => status,
        }
    }

    pub fn because(self, message: impl Display) -> Failure {
        Failure { exit: self, message: message.to_string() }
    }
}

/// Its first line says what failed. Further lines say why, and what to do next.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Failure {
    pub exit: Exit,
    pub message: String,
}

pub type Result<T> = std::result::Result<T, Failure>;

pub fn bad_input(message: impl Display) -> Failure {
    Exit::BadInput.because(message)
}

/// For `map_err`: an error about a file.
pub fn at<E: Display>(path: &Path) -> impl Fn(E) -> Failure + '_ {
    move |cause| bad_input(format_args!("{}: {cause}", path.display()))
}

impl From<clreplay_format::Error> for Failure {
    fn from(error: clreplay_format::Error) -> Self {
        bad_input(error)
    }
}

impl From<clreplay_replay::Error> for Failure {
    fn from(error: clreplay_replay::Error) -> Self {
        match error {
            clreplay_replay::Error::Capture(error) => error.into(),
            clreplay_replay::Error::Replay(cause) => Exit::CannotReplay.because(cause),
        }
    }
}

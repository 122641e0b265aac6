//! How a whole operation ended.

use serde::Serialize;

/// The outcome of an operation, in rising order of precedence for a run in which several apply.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    #[default]
    Success,
    NothingFound,
    Different,
    CannotReplay,
    /// Bad usage, a damaged or incomplete capture, or a failure of the layer.
    BadInput,
    /// The application failed, in a run that also validates or accepts.
    ApplicationFailed,
    /// The application's own exit status.
    Application(u8),
}

impl Status {
    /// The exit code of the `clreplay` command.
    pub fn code(self) -> u8 {
        match self {
            Self::Success => 0,
            Self::Different => 1,
            Self::BadInput => 2,
            Self::CannotReplay => 3,
            Self::NothingFound => 4,
            Self::ApplicationFailed => 5,
            Self::Application(code) => code,
        }
    }

    /// The one that takes precedence, or success if there is none.
    pub fn worst(statuses: impl IntoIterator<Item = Self>) -> Self {
        statuses.into_iter().max().unwrap_or_default()
    }
}

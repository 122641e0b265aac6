//! Why an application could not be launched.

use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("name the application after `--`: clreplay capture -- ./app")]
    NoApplication,
    #[error("{}: not found, or not executable", .0.display())]
    NotRunnable(PathBuf),
    #[error("{} is a 32-bit application, and clreplay captures only 64-bit ones\nname its 64-bit build, or the 64-bit program that it starts", .0.display())]
    Not64Bit(PathBuf),
    #[error("cannot make a temporary folder: {0}")]
    NoTemporaryFolder(io::Error),
    #[error("cannot listen for signals: {0}")]
    Signals(io::Error),
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error("Intel's layer takes one exact kernel name, and no patterns")]
    IntelTakesOneName,
    #[error("Intel's layer has no --max-size")]
    IntelHasNoSizeLimit,
    #[error("Intel's layer has no --varied")]
    IntelCannotVary,
    #[error("Intel's layer has no --max-group-size")]
    IntelHasNoGroupLimit,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// Makes an error about a file, for `map_err`.
    pub(crate) fn at(path: &Path) -> impl Fn(io::Error) -> Self + '_ {
        move |cause| Self::File { path: path.to_owned(), cause }
    }
}

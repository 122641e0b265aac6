//! This crate's error.

use std::fmt;
use std::path::{Path, PathBuf};

/// A file that could not be read, understood or written.
#[derive(Debug, Clone)]
pub struct Error {
    pub path: PathBuf,
    pub cause: String,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub fn new(path: impl AsRef<Path>, cause: impl fmt::Display) -> Self {
        Self { path: path.as_ref().to_owned(), cause: cause.to_string() }
    }

    /// A function for `map_err` that blames `path`.
    pub fn at<E: fmt::Display>(path: &Path) -> impl Fn(E) -> Self + '_ {
        move |cause| Self::new(path, cause)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.path.display(), self.cause)
    }
}

impl std::error::Error for Error {}

//! A dispatch together with the folder that holds its memory.

use crate::chunk::{CHUNK_SIZE, Data};
use crate::error::{Error, Result};
use crate::folder::MANIFEST;
use crate::model::Dispatch;
use std::ops::Range;
use std::path::{Path, PathBuf};

/// One dispatch with its program in memory. Its data stays on disk until a [`crate::Reader`] asks for it.
#[derive(Debug, Clone)]
pub struct Capture {
    pub folder: PathBuf,
    pub dispatch: Dispatch,
    /// The sources and headers that have changed since the capture.
    pub edited: Vec<String>,
    /// Whether the folder is in Intel's layout. Such a folder is never written to.
    pub intel_layout: bool,
}

impl Capture {
    pub fn new(folder: &Path, dispatch: Dispatch) -> Self {
        Self { folder: folder.to_owned(), dispatch, edited: Vec::new(), intel_layout: false }
    }

    /// A piece of the dispatch's data, as a reader takes it.
    pub fn content<'a>(&'a self, data: &'a Data, size: u64) -> Content<'a> {
        Content { folder: &self.folder, data, size }
    }

    /// One allocation of the dispatch, before or after the kernel.
    pub fn memory(&self, allocation: usize, side: Side) -> Result<Content<'_>> {
        let memory = &self.dispatch.launch.allocations[allocation];
        let data = match side {
            Side::Before => &memory.before,
            Side::After => memory.after.as_ref().ok_or_else(|| self.lacks_outputs())?,
        };
        Ok(self.content(data, memory.size))
    }

    /// The error for a capture that holds inputs only.
    pub fn lacks_outputs(&self) -> Error {
        let cause = if self.dispatch.reproducer.is_some() {
            "the reproducer holds inputs only, as no reference could run it"
        } else {
            "the capture is incomplete: it holds inputs only, as the application ended before the kernel did"
        };
        Error::new(self.folder.join(MANIFEST), cause)
    }
}

/// One of the two moments at which memory is recorded.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Before,
    After,
}

impl Side {
    pub fn name(self) -> &'static str {
        match self {
            Self::Before => "before",
            Self::After => "after",
        }
    }
}

/// The bytes of one allocation at one moment.
#[derive(Debug, Clone, Copy)]
pub struct Content<'a> {
    pub folder: &'a Path,
    pub data: &'a Data,
    pub size: u64,
}

impl Content<'_> {
    pub(crate) fn chunk_count(&self) -> usize {
        (self.size as usize).div_ceil(CHUNK_SIZE)
    }

    pub(crate) fn chunk_range(&self, index: usize) -> Range<usize> {
        let start = index * CHUNK_SIZE;
        start..(start + CHUNK_SIZE).min(self.size as usize)
    }
}

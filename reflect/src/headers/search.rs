//! Where headers may lie.

use crate::include_path::normalize;
use clreplay_format::{ProgramFile, Source};
use std::path::PathBuf;

/// Where a compiler looks for a header, in order.
#[derive(Debug, Clone, Default)]
pub struct HeaderSearch {
    /// The headers that `clCompileProgram` was given, by name.
    pub embedded: Vec<(String, Vec<u8>)>,
    pub folders: Vec<PathBuf>,
    /// A captured source, whose headers serve for those that are found nowhere else.
    pub fallback: Option<Source>,
}

/// Where the search for a header begins. The capture's folders come in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum SearchRoot {
    Embedded,
    /// An index into [`HeaderSearch::folders`].
    Folder(usize),
    Fallback,
    Absolute,
}

/// Where a header may lie: where the search for it began, and the way from there.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct HeaderLocation {
    pub root: SearchRoot,
    pub path: String,
}

impl HeaderLocation {
    pub(crate) fn new(root: SearchRoot, path: &str) -> Self {
        Self { root, path: normalize(path) }
    }
}

impl HeaderSearch {
    /// The locations that a relative name may stand for, but for the fallback.
    pub(crate) fn candidates(&self, includer: Option<&HeaderLocation>, name: &str) -> Vec<HeaderLocation> {
        let mut candidates = Vec::new();
        if let Some(includer) = includer {
            candidates.push(HeaderLocation::new(includer.root, &format!("{}/../{name}", includer.path)));
        }
        candidates.push(HeaderLocation::new(SearchRoot::Embedded, name));
        for index in 0..self.folders.len() {
            candidates.push(HeaderLocation::new(SearchRoot::Folder(index), name));
        }
        candidates
    }

    /// The file at a location. None for the headers that are in memory.
    pub(crate) fn path_on_disk(&self, location: &HeaderLocation) -> Option<PathBuf> {
        match location.root {
            SearchRoot::Folder(index) => Some(self.folders[index].join(&location.path)),
            SearchRoot::Absolute => Some(PathBuf::from("/").join(&location.path)),
            SearchRoot::Embedded | SearchRoot::Fallback => None,
        }
    }

    pub(crate) fn embedded_header(&self, path: &str) -> Option<&[u8]> {
        let (_, bytes) = self.embedded.iter().find(|(name, _)| normalize(name) == path)?;
        Some(bytes)
    }

    pub(crate) fn fallback_header(&self, path: &str) -> Option<&ProgramFile> {
        let source = self.fallback.as_ref()?;
        source.include_dirs.iter().find_map(|folder| {
            let path_in_capture = normalize(&format!("{folder}/{path}"));
            source.headers.iter().find(|header| header.path == path_in_capture)
        })
    }
}

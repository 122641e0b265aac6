//! Finds the user's files in the text that an application has handed to the driver, which is often several of them
//! behind a generated start.

use crate::run::source_line::{lines_of, without_detours};
use crate::suite::own_copy::own_files;
use clreplay_format::{read_limited, text};
use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;
use std::path::{Path, PathBuf};

const ENDINGS: [&str; 12] = ["cl", "clc", "clh", "ocl", "opencl", "h", "hpp", "inc", "inl", "c", "cc", "cu"];
const LARGEST_FILE: u64 = 16 << 20;
/// A file whose longest line is shorter may be in a text by chance.
const SHORTEST_TELLING_LINE: usize = 12;
/// A build often copies sources into such a folder.
const FOLDERS_OF_COPIES: [&str; 6] = ["build", "target", "out", "bin", "dist", "install"];

/// A file whose lines all stand in a text, one after the other.
pub(super) struct Piece {
    pub path: PathBuf,
    pub lines: Vec<String>,
    /// Where they stand, counted from 0.
    pub within: Range<usize>,
}

impl Piece {
    /// Each place at which a file stands in a text.
    pub(super) fn all_of(path: &Path, whole: &[String]) -> Vec<Self> {
        let Some(lines) = read_lines(path) else { return Vec::new() };
        let length = length_of(&lines);

        let mut pieces = Vec::new();
        for (start, window) in whole.windows(length).enumerate() {
            if window.iter().map(|line| essence(line)).eq(lines.iter().take(length).map(|line| essence(line))) {
                pieces.push(Self { path: path.into(), lines: lines.clone(), within: start..start + length });
            }
        }
        pieces
    }
}

/// The number of lines without the blank ones at the end, and at least 1.
pub(super) fn length_of(lines: &[String]) -> usize {
    lines.iter().rposition(|line| !line.trim().is_empty()).map_or(1, |last| last + 1)
}

/// What of a line is the same in the user's file and in a capture, which may give a header another name.
fn essence(line: &str) -> &str {
    const INCLUDE: &str = "#include";
    if line.trim_start().starts_with(INCLUDE) { INCLUDE } else { line.trim_end() }
}

pub(super) fn read_lines(path: &Path) -> Option<Vec<String>> {
    Some(lines_of(&text::plain_bytes(&read_limited(path, LARGEST_FILE).ok()?)))
}

/// The sources under the working folder.
pub(super) struct OwnSources {
    /// The likeliest to be an original first.
    paths: Vec<PathBuf>,
    /// The places of those, by the hash of their longest line.
    by_longest_line: HashMap<u64, Vec<usize>>,
    hasher: RandomState,
}

impl OwnSources {
    pub(super) fn find() -> Self {
        let is_a_source =
            |path: &PathBuf| path.extension().is_some_and(|own| ENDINGS.iter().any(|ending| own == *ending));
        let mut paths: Vec<_> = own_files().into_iter().map(|(path, _)| path).filter(is_a_source).collect();
        let is_of_copies = |folder: &&std::ffi::OsStr| FOLDERS_OF_COPIES.iter().any(|name| folder == name);
        paths.sort_by_cached_key(|path| (path.iter().filter(is_of_copies).count(), path.iter().count(), path.clone()));

        let hasher = RandomState::new();
        let mut by_longest_line: HashMap<_, Vec<_>> = HashMap::new();
        for (index, path) in paths.iter().enumerate() {
            let lines = read_lines(path).unwrap_or_default();
            let longest = lines.iter().map(|line| essence(line)).max_by_key(|line| line.trim().len());
            if let Some(longest) = longest.filter(|line| line.trim().len() >= SHORTEST_TELLING_LINE) {
                by_longest_line.entry(hasher.hash_one(longest)).or_default().push(index);
            }
        }
        Self { paths, by_longest_line, hasher }
    }

    /// The longest first. Of equal ones, those with the text's own file name come first.
    pub(super) fn pieces_of(&self, whole: &[String], name: &Path) -> Vec<Piece> {
        let found = whole.iter().filter_map(|line| self.by_longest_line.get(&self.hasher.hash_one(essence(line))));
        let mut candidates: Vec<usize> = found.flatten().copied().collect();
        candidates.sort_unstable();
        candidates.dedup();

        let mut pieces: Vec<_> =
            candidates.iter().flat_map(|&index| Piece::all_of(&self.paths[index], whole)).collect();
        pieces.sort_by_key(|piece| (std::cmp::Reverse(piece.within.len()), piece.path.file_name() != name.file_name()));
        pieces
    }

    /// The one that a `#line` means.
    pub(super) fn called(&self, name: &str) -> Option<&PathBuf> {
        self.paths.iter().find(|path| path.ends_with(without_detours(name)))
    }
}

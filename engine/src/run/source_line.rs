//! From a line of a program to the same line in the user's own files.

use super::source::read_pieces;
use crate::basics::wording::shortened;
use crate::rules::source::SourceRule;
use clreplay_format::{Capture, Program, ProgramFile, limits, read_limited, text};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

/// The lines of an excerpt on each side of the one that it is about.
const AROUND: usize = 4;
/// Generated programs have lines of any length.
const LONGEST_LINE: usize = 240;

/// A line of the user's source. The default says that it is not known.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SourceLine {
    pub file: Option<String>,
    /// From 1.
    pub line: Option<usize>,
    /// Its text.
    pub quote: Option<String>,
    /// The lines around it, and itself, each with its number.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub excerpt: Vec<(usize, String)>,
}

impl SourceLine {
    /// A line of a file that holds `bytes`.
    pub(crate) fn of_file(file: &Path, bytes: &[u8], line: usize) -> Self {
        let numbered = (1..).zip(lines_of(bytes));
        let near = numbered.filter(|&(number, _)| line.abs_diff(number) <= AROUND);
        let excerpt: Vec<(usize, String)> =
            near.map(|(number, text)| (number, text.trim_end().chars().take(LONGEST_LINE).collect())).collect();

        let quote = excerpt.iter().find(|(number, _)| *number == line).map(|(_, text)| text.trim().to_owned());
        Self { file: Some(file.display().to_string()), line: Some(line), quote, excerpt }
    }

    /// `file:line`, if that is known.
    pub fn place(&self) -> Option<String> {
        Some(format!("{}:{}", self.file.as_ref()?, self.line?))
    }

    pub(crate) fn shorten(&mut self) {
        self.file = self.file.as_ref().map(|file| shortened(file.as_ref()));
    }
}

/// Knows where the files of a program came from.
#[derive(Clone, Copy)]
pub(crate) struct SourceMap<'a> {
    pub stored: &'a Capture,
    /// What has made `program` of the stored one.
    pub rule: &'a SourceRule,
    pub program: &'a Program,
}

impl SourceMap<'_> {
    /// `name` is a file as a compiler calls it: a path that ends with the program's own for it, or a `#line`'s name.
    pub(crate) fn line(&self, name: &str, line: usize) -> SourceLine {
        let Some(file) = self.file_called(name) else {
            return SourceLine::of_file(&without_detours(name), &[], line);
        };
        if let Some(in_a_piece) = self.line_in_pieces(file, line) {
            return in_a_piece;
        }
        SourceLine::of_file(&self.on_disk(file).unwrap_or(file.path.clone().into()), &file.text(), line)
    }

    pub(crate) fn file_called(&self, name: &str) -> Option<&ProgramFile> {
        let name = without_detours(name);
        let files = self.program.files().into_iter().filter(|file| name.ends_with(&file.path));
        files.max_by_key(|file| file.path.len())
    }

    /// None if the file is not what the rule's pieces were joined into.
    fn line_in_pieces(&self, file: &ProgramFile, mut line: usize) -> Option<SourceLine> {
        let pieces = read_pieces(&self.rule.files).ok()?;
        if pieces.concat().trim_ascii_end() != file.text().trim_ascii_end() {
            return None;
        }
        for (path, piece) in self.rule.files.iter().zip(&pieces) {
            let length = lines_of(piece).len();
            if line <= length {
                return Some(SourceLine::of_file(path, piece, line));
            }
            line -= length;
        }
        None
    }

    /// A file with the same name and text: in the folders of today's sources, or else in the capture.
    pub(crate) fn on_disk(&self, file: &ProgramFile) -> Option<PathBuf> {
        let own_folders = self.rule.files.iter().filter_map(|source| source.parent());
        let parts: Vec<_> = file.path.split('/').collect();

        let mut candidates = Vec::new();
        for folder in self.rule.include.iter().map(PathBuf::as_path).chain(own_folders) {
            for above in folder.ancestors().take(parts.len()) {
                candidates.extend((0..parts.len()).map(|start| above.join(text::to_path(&parts[start..].join("/")))));
            }
        }
        candidates.push(self.stored.folder.join(text::to_path(&file.path)));

        let has_its_text = |path: &PathBuf| {
            read_limited(path, limits::PROGRAM_BYTES).is_ok_and(|bytes| text::plain_bytes(&bytes) == file.text())
        };
        candidates.into_iter().find(has_its_text)
    }
}

/// The lines of a text, as a compiler counts them.
pub(crate) fn lines_of(text: &[u8]) -> Vec<String> {
    String::from_utf8_lossy(text).replace("\r\n", "\n").split_terminator(['\n', '\r']).map(String::from).collect()
}

/// A path with no `.` or `..` inside it.
pub(crate) fn without_detours(name: &str) -> PathBuf {
    let mut path = PathBuf::new();
    for part in Path::new(name).components() {
        if part.as_os_str() == ".." && path.file_name().is_some() {
            path.pop();
        } else if part.as_os_str() != "." {
            path.push(part);
        }
    }
    path
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_line_ending_counts_one_line() {
        let line = SourceLine::of_file("k.cl".as_ref(), b"a\r\nb\r  c;\nd", 3);
        assert_eq!((line.place().unwrap(), line.quote.unwrap()), ("k.cl:3".into(), "c;".into()));
        assert_eq!(line.excerpt.len(), 4);
    }

    #[test]
    fn a_path_loses_its_detours() {
        assert_eq!(without_detours("./include/0/a/../b.h"), Path::new("include/0/b.h"));
        assert_eq!(without_detours("../b.h"), Path::new("../b.h"));
    }
}

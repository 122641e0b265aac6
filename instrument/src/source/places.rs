//! Where in the user's files the parts of a preprocessed text stand.

use regex::bytes::{Captures, Regex};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::ops::Range;
use std::sync::LazyLock;

/// A line of a file, which has the name that clang or a `#line` gave it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FileLine {
    pub file: String,
    pub line: usize,
}

impl fmt::Display for FileLine {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.file.trim_start_matches("./"), self.line)
    }
}

pub(crate) struct Places {
    files: Vec<String>,
    /// For each line of the text: where it starts, the index of its file, and its number there.
    lines: Vec<(usize, usize, usize)>,
}

impl Places {
    pub(crate) fn of(text: &str) -> Self {
        let mut places = Self { files: vec![String::new()], lines: Vec::new() };
        let mut start = 0;
        let mut number = 1;
        for line in text.split_inclusive('\n') {
            places.lines.push((start, places.files.len() - 1, number));
            start += line.len();
            number += 1;
            if let Some((next, file)) = directive(line) {
                number = next;
                places.files.push(file);
            }
        }
        places
    }

    /// The line that holds a byte of the text.
    pub(crate) fn at(&self, offset: usize) -> FileLine {
        let index = self.lines.partition_point(|&(start, ..)| start <= offset);
        let (_, file, line) = self.lines[index - 1];
        FileLine { file: self.files[file].clone(), line }
    }

    /// The whole lines that hold some bytes of a text of this length.
    pub(crate) fn lines_around(&self, span: &Range<usize>, length: usize) -> Range<usize> {
        let first = self.lines.partition_point(|&(start, ..)| start <= span.start) - 1;
        let next = self.lines.partition_point(|&(start, ..)| start < span.end);
        self.lines[first].0..self.lines.get(next).map_or(length, |&(start, ..)| start)
    }
}

/// The number and the file of `#line 7 "a.h"`.
fn directive(line: &str) -> Option<(usize, String)> {
    let (number, quoted) = line.strip_prefix("#line ")?.split_once(' ')?;
    let name = quoted.trim_end().strip_prefix('"')?.strip_suffix('"')?;
    Some((number.parse().ok()?, unescaped(name)))
}

/// clang writes a byte outside ASCII as three octal digits, and puts a backslash before a quote or a backslash.
fn unescaped(name: &str) -> String {
    static ESCAPE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\\(?:([0-3][0-7]{2})|(.))").expect("a valid pattern"));
    let plain = ESCAPE.replace_all(name.as_bytes(), |found: &Captures| match found.get(1) {
        Some(digits) => vec![digits.as_bytes().iter().fold(0, |byte, digit| byte * 8 + (digit - b'0'))],
        None => found[2].to_vec(),
    });
    String::from_utf8_lossy(&plain).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn follows_the_directives() {
        let text = "#line 1 \"k.cl\"\na\n#line 7 \"\\303\\251.h\"\n\nb\n#line 3 \"k.cl\"\nq";
        let places = Places::of(text);
        let at = |piece: &str| places.at(text.find(piece).unwrap());
        assert_eq!(at("a"), FileLine { file: "k.cl".into(), line: 1 });
        assert_eq!(at("b"), FileLine { file: "é.h".into(), line: 8 });
        assert_eq!(at("q"), FileLine { file: "k.cl".into(), line: 3 });
    }
}

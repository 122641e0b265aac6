//! Compares what two runs print. Work-items print in no fixed order, so neither do the lines have one.

use super::digests::{Digests, HashKind};
use crate::results::arg::{ArgResult, Mismatch};
use crate::results::verdict::Verdict;
use crate::run::memory::Memory;
use clreplay_compare::Comparison as ElementComparison;
use std::collections::BTreeMap;

const LONGEST_QUOTE: usize = 120;

/// How near two texts are, from the nearest.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum TextMatch {
    SameLines,
    SameCharacters,
    /// The lines are the same once the numbers are left out.
    OtherNumbers,
    OtherText,
}

impl TextMatch {
    /// Whether the order of the work-items may explain all of the difference.
    pub(crate) fn may_be_only_order(self) -> bool {
        matches!(self, Self::SameLines | Self::SameCharacters)
    }
}

pub(crate) fn compare_text(expected: &[u8], actual: &[u8]) -> TextMatch {
    if sorted_lines(expected) == sorted_lines(actual) {
        return TextMatch::SameLines;
    }
    if byte_counts(expected) == byte_counts(actual) {
        return TextMatch::SameCharacters;
    }
    if sorted_lines(&without_numbers(expected)) == sorted_lines(&without_numbers(actual)) {
        return TextMatch::OtherNumbers;
    }
    TextMatch::OtherText
}

/// The result for two texts, whose elements are their lines. The hashes are those of the sorted lines.
pub(crate) fn describe_text(name: &str, expected: &[u8], actual: &[u8], hash: HashKind) -> ArgResult {
    let expected_lines = sorted_lines(expected);
    let actual_lines = sorted_lines(actual);
    let mut counts = BTreeMap::<&[u8], [u64; 2]>::new();
    for (side, lines) in [&expected_lines, &actual_lines].into_iter().enumerate() {
        for line in lines {
            counts.entry(line).or_default()[side] += 1;
        }
    }

    let mut result = ArgResult {
        name: name.into(),
        type_name: Some("lines of text".into()),
        verdict: Verdict::Identical,
        size: expected.len() as u64,
        numbers: expected_lines.len().max(actual_lines.len()) as u64,
        expected_hash: digest(&expected_lines, hash),
        actual_hash: digest(&actual_lines, hash),
        ..ArgResult::default()
    };
    let mut shared_lines = 0;
    for (line, [expected, actual]) in counts {
        shared_lines += expected.min(actual);
        if expected != actual && result.places.len() < ElementComparison::FAILURES_KEPT {
            let at = format!("the line \"{:.LONGEST_QUOTE$}\"", String::from_utf8_lossy(line).trim_end_matches('\n'));
            result.places.push(Mismatch { at, offset: None, expected: times(expected), actual: times(actual) });
        }
    }

    result.differing = result.numbers - shared_lines;
    result.mismatches = result.differing;
    if result.differing > 0 {
        result.verdict = Verdict::Different;
    }
    result
}

fn times(count: u64) -> String {
    if count == 1 { "once".into() } else { format!("{count} times") }
}

fn digest(lines: &[&[u8]], kind: HashKind) -> String {
    let memory = Memory::owned(lines.concat());
    Digests::default().of(&memory, 0..memory.size(), kind).expect("bytes at hand can be read")
}

fn sorted_lines(text: &[u8]) -> Vec<&[u8]> {
    let mut lines: Vec<_> = text.split_inclusive(|&byte| byte == b'\n').collect();
    lines.sort_unstable();
    lines
}

fn byte_counts(text: &[u8]) -> [usize; 256] {
    let mut counts = [0; 256];
    for &byte in text {
        counts[byte as usize] += 1;
    }
    counts
}

/// The text without digits, and without the signs, points and padding that change with a number's value.
fn without_numbers(text: &[u8]) -> Vec<u8> {
    text.iter().copied().filter(|byte| !byte.is_ascii_digit() && !b"+-. ".contains(byte)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_are_told_apart_by_how_near_they_are() {
        let cases = [
            ("a 1\nb 2\n", "b 2\na 1\n", TextMatch::SameLines),
            ("1 2 \n", "2 1 \n", TextMatch::SameCharacters),
            ("x = 1.00\n", "x = -0.99\n", TextMatch::OtherNumbers),
            ("a\n", "a\na\n", TextMatch::OtherText),
            ("a\n", "", TextMatch::OtherText),
        ];
        for (expected, actual, nearness) in cases {
            assert_eq!(compare_text(expected.as_bytes(), actual.as_bytes()), nearness, "{expected:?}");
        }
    }

    #[test]
    fn a_line_counts_as_often_as_it_is_printed() {
        let result = describe_text("printf", b"a\nb\n", b"b\na\na\na\n", HashKind::Blake3);
        assert_eq!((result.verdict, result.differing, result.numbers), (Verdict::Different, 2, 4));

        let [place] = &result.places[..] else { panic!("{:?}", result.places) };
        assert_eq!([&place.at, &place.expected, &place.actual], ["the line \"a\"", "once", "3 times"]);
    }
}

//! The edits that lead from a captured file to today's.

use super::code_lines::{Line, tokens};
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices, diff_ratio};
use std::ops::Range;

/// Two lines that share less than this are no versions of each other.
const LEAST_LIKENESS: f32 = 0.5;
/// How far ahead a line's earlier version is looked for.
const REACH: usize = 32;

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Edit {
    /// The path of today's file in its program.
    pub file: String,
    /// Today's lines, from 0. There are none if it only removes some.
    pub lines: Range<usize>,
    /// What stood there.
    pub old: Vec<Line>,
}

/// Each run of changed lines.
pub(super) fn edits(file: &str, old: &[Line], new: &[Line]) -> Vec<Edit> {
    let [(old_numbers, old_code), (new_numbers, new_code)] = [old, new].map(with_code);

    let mut edits = Vec::new();
    for (tag, before, after) in
        capture_diff_slices(Algorithm::Patience, &old_code, &new_code).iter().map(DiffOp::as_tag_tuple)
    {
        if tag == DiffTag::Equal {
            continue;
        }
        let start = new_numbers.get(after.start).copied().unwrap_or(new.len());
        let end = if after.is_empty() { start } else { new_numbers[after.end - 1] + 1 };
        let old = old_numbers[before].iter().map(|&number| old[number].clone()).collect();
        edits.push(Edit { file: file.into(), lines: start..end, old });
    }
    edits
}

/// The numbers and the tokens of the lines that have any, or that end a macro.
fn with_code(lines: &[Line]) -> (Vec<usize>, Vec<Vec<&[u8]>>) {
    let ends_a_macro = |number: usize| number > 0 && lines[number - 1].ends_with(b"\\");
    let all = lines.iter().map(|line| tokens(line)).enumerate();
    all.filter(|(number, tokens)| !tokens.is_empty() || ends_a_macro(*number)).unzip()
}

impl Edit {
    /// The same as edits of one line each. `new` is all of today's file.
    pub(super) fn line_by_line(&self, new: &[Line]) -> Vec<Self> {
        let part = |lines, old: &[Line]| Self { file: self.file.clone(), lines, old: old.into() };
        let numbers: Vec<_> = self.lines.clone().filter(|&number| !tokens(&new[number]).is_empty()).collect();

        let mut parts = Vec::new();
        let mut old = &self.old[..];
        for (index, &number) in numbers.iter().enumerate() {
            let is_in_step = old.len() == numbers.len() - index;
            let earlier = if is_in_step { Some(0) } else { earlier_version(&new[number], old) };
            let Some(earlier) = earlier else {
                parts.push(part(number..number + 1, &[]));
                continue;
            };
            parts.extend(old[..earlier].chunks(1).map(|removed| part(number..number, removed)));
            parts.push(part(number..number + 1, &old[earlier..=earlier]));
            old = &old[earlier + 1..];
        }
        parts.extend(old.chunks(1).map(|removed| part(self.lines.end..self.lines.end, removed)));
        parts
    }
}

fn earlier_version(line: &Line, old: &[Line]) -> Option<usize> {
    let ours = tokens(line);
    let likeness = |other: &Line| {
        let theirs = tokens(other);
        diff_ratio(&capture_diff_slices(Algorithm::Myers, &theirs, &ours), theirs.len(), ours.len())
    };
    let alike = old.iter().take(REACH).map(likeness).enumerate().filter(|&(_, likeness)| likeness >= LEAST_LIKENESS);
    alike.min_by(|one, other| other.1.total_cmp(&one.1)).map(|(index, _)| index)
}

/// Today's file without some of its edits, which must be in order.
pub(super) fn undo(new: &[Line], edits: &[&Edit]) -> Vec<u8> {
    let mut lines = Vec::new();
    let mut at = 0;
    for edit in edits {
        lines.extend_from_slice(&new[at..edit.lines.start]);
        lines.extend_from_slice(&edit.old);
        at = edit.lines.end;
    }
    lines.extend_from_slice(&new[at..]);
    lines.join(&b'\n')
}

#[cfg(test)]
mod tests {
    use super::super::code_lines::code_lines;
    use super::*;

    fn between(old: &str, new: &str) -> (Vec<Edit>, Vec<Line>) {
        let new = code_lines(new.as_bytes());
        (edits("k.cl", &code_lines(old.as_bytes()), &new), new)
    }

    #[test]
    fn layout_and_comments_are_no_edit() {
        assert_eq!(between("a = b+1;\nc;", "// why\n\n  a = b + 1; /* how */\nc;").0, []);
    }

    #[test]
    fn a_removed_line_is_placed_at_the_next() {
        assert_eq!(between("a;\nb;\nc;", "a;\n\nc;").0[0].lines, 2..2);
    }

    #[test]
    fn lines_are_paired_with_their_earlier_versions() {
        let (found, new) = between("x = a + 1;\ny = b * c;", "int t;\nx = a + 2;\ny = c * b;");
        let parts = found[0].line_by_line(&new);
        assert_eq!(undo(&new, &[&parts[1]]), b"int t;\nx = a + 1;\ny = c * b;");
        assert_eq!(undo(&new, &parts.iter().collect::<Vec<_>>()), b"x = a + 1;\ny = b * c;");
    }
}

//! Stretches of whole lines to try removing, for a source that must keep its directives.

use std::cmp::Reverse;
use std::ops::Range;

struct Line {
    bytes: Range<usize>,
    /// The braces and conditionals that are open after it.
    depth: i32,
    /// Whether a statement or a declaration seems to end with it.
    is_an_end: bool,
}

/// Ranges of bytes in which braces and conditionals are balanced, the longest first.
pub fn line_chunks(text: &[u8]) -> Vec<Range<usize>> {
    let mut chunks = Vec::new();
    add_chunks(&lines_of(text), 0, &mut chunks);
    chunks.sort_by_key(|chunk| Reverse(chunk.len()));
    chunks
}

fn lines_of(text: &[u8]) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut start = 0;
    let mut depth = 0;
    for line in text.split_inclusive(|&byte| byte == b'\n') {
        let code = line.trim_ascii();
        let directive = code.strip_prefix(b"#").map(<[u8]>::trim_ascii);
        depth += match directive {
            Some(name) if name.starts_with(b"if") => 1,
            Some(name) if name.starts_with(b"endif") => -1,
            _ => code.iter().map(|&byte| i32::from(byte == b'{') - i32::from(byte == b'}')).sum(),
        };

        let is_whole =
            directive.is_some() || code.starts_with(b"//") || code.last().is_none_or(|last| b";}/".contains(last));
        lines.push(Line { bytes: start..start + line.len(), depth, is_an_end: is_whole && !code.ends_with(b"\\") });
        start += line.len();
    }
    lines
}

/// Adds some lines that start at a depth, and then their halves, or else what lies inside them.
fn add_chunks(lines: &[Line], depth: i32, chunks: &mut Vec<Range<usize>>) {
    let (Some(first), Some((last, others))) = (lines.first(), lines.split_last()) else { return };
    chunks.push(first.bytes.start..last.bytes.end);

    let ends = (0..others.len()).filter(|&index| others[index].depth <= depth && others[index].is_an_end);
    if let Some(middle) = ends.min_by_key(|&index| (index + 1).abs_diff(lines.len() / 2)) {
        add_chunks(&lines[..=middle], depth, chunks);
        add_chunks(&lines[middle + 1..], depth, chunks);
    } else if let Some(opening) = others.iter().position(|line| line.depth > depth) {
        add_chunks(&others[opening + 1..], others[opening].depth, chunks);
    }
}

//! Names that were changed throughout. Such an edit touches many lines, none of which builds without the others.

use super::code_lines::{Line, pieces, tokens};
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices};
use std::collections::{HashMap, HashSet};

/// The captured files with today's names. `old` and `new` are the same files, in the same order.
pub(super) fn with_new_names(old: &[Vec<Line>], new: &[Vec<Line>]) -> Vec<Vec<Line>> {
    let [before, after] =
        [old, new].map(|files| files.iter().flatten().flat_map(|line| tokens(line)).collect::<Vec<_>>());
    let renames = renames(&before, &after);
    let renamed = |line: &Line| pieces(line).flat_map(|piece| *renames.get(piece).unwrap_or(&piece)).copied().collect();
    old.iter().map(|file| file.iter().map(renamed).collect()).collect()
}

fn renames<'a>(old: &[&'a [u8]], new: &[&'a [u8]]) -> HashMap<&'a [u8], &'a [u8]> {
    let [old_names, new_names] = [old, new].map(|tokens| tokens.iter().copied().collect::<HashSet<_>>());
    let is_name = |token: &[u8]| token[0].is_ascii_alphabetic() || token[0] == b'_';
    // With one token for every name that only one side has, a renamed line is an equal one.
    let masked = |tokens: &[&'a [u8]], others: &HashSet<&[u8]>| -> Vec<Option<&'a [u8]>> {
        tokens.iter().map(|&token| if is_name(token) && !others.contains(token) { None } else { Some(token) }).collect()
    };
    let (before, after) = (masked(old, &new_names), masked(new, &old_names));

    let mut counts = HashMap::<_, usize>::new();
    for (tag, olds, news) in capture_diff_slices(Algorithm::Myers, &before, &after).iter().map(DiffOp::as_tag_tuple) {
        for (from, to) in olds.zip(news).filter(|&(from, _)| tag == DiffTag::Equal && before[from].is_none()) {
            *counts.entry((old[from], new[to])).or_default() += 1;
        }
    }

    // A name that is declared and used stands in two places. One that does not is a built-in.
    let mut pairs: Vec<_> = counts.into_iter().filter(|&(_, count)| count > 1).collect();
    pairs.sort_by_key(|&(pair, count)| (count, pair));
    pairs.into_iter().map(|(pair, _)| pair).collect()
}

#[cfg(test)]
mod tests {
    use super::super::code_lines::code_lines;
    use super::*;

    #[test]
    fn a_variable_is_renamed_and_a_call_is_not() {
        let [old, new] =
            ["int s = 0;\ns += floor(x);", "int sum = 0;\nsum += ceil(x);"].map(|text| [code_lines(text.as_bytes())]);
        assert_eq!(with_new_names(&old, &new), [code_lines(b"int sum = 0;\nsum += floor(x);")]);
    }
}

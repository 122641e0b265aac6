//! Shows an edit of a line whose macros are expanded as an edit of the line that the user wrote.

use clreplay_instrument::Edit;
use regex::Regex;
use similar::{Algorithm, DiffTag, capture_diff_slices};
use std::ops::Range;
use std::sync::LazyLock;

/// Fewer equal tokens inside a macro's expansion may well be so by chance.
const LEAST_SURE_RUN: usize = 3;
/// A longer line is generated, and comparing it would take long.
const MOST_TOKENS: usize = 1000;
/// The characters that are shown on each side of an edit, and of the edited code itself.
const MOST_SHOWN: usize = 100;

/// Tokens that both lines have, by the place of the first in each.
struct Run {
    written: usize,
    expanded: usize,
    length: usize,
}

impl Run {
    /// A place between the expansion's tokens as one between the written ones, if it is in the run or at its edge.
    fn written_place(&self, expanded: usize) -> Option<usize> {
        let within = expanded.checked_sub(self.expanded)?;
        if within <= self.length { Some(self.written + within) } else { None }
    }
}

pub(super) struct LinePair<'a> {
    written: &'a str,
    expanded: &'a str,
    written_tokens: Vec<Range<usize>>,
    expanded_tokens: Vec<Range<usize>>,
    runs: Vec<Run>,
    /// The written tokens of each argument that a macro does not use just once. An edit there is not one of one use.
    repeated: Vec<Range<usize>>,
}

impl<'a> LinePair<'a> {
    pub(super) fn new(written: &'a str, expanded: &'a str) -> Self {
        let [written_tokens, expanded_tokens] = [written, expanded].map(tokens);
        let words = |text: &'a str, tokens: &[Range<usize>]| Vec::from_iter(tokens.iter().map(|at| &text[at.clone()]));
        let [written_words, expanded_words] = [words(written, &written_tokens), words(expanded, &expanded_tokens)];
        let runs = sure_runs(&written_words, &expanded_words);

        let uses =
            |argument: &[&str]| expanded_words.windows(argument.len()).filter(|there| *there == argument).count();
        let mut repeated = macro_arguments(&written_words, &runs);
        repeated.retain(|argument| !argument.is_empty() && uses(&written_words[argument.clone()]) != 1);
        Self { written, expanded, written_tokens, expanded_tokens, runs, repeated }
    }

    /// The line before and after some edits of its expansion.
    pub(super) fn edit(&self, edits: &[Edit]) -> (String, String) {
        let as_written: Option<Vec<_>> = edits.iter().map(|edit| self.as_written(&edit.replaced)).collect();
        let (line, ranges) = match as_written {
            Some(ranges) if ranges.is_sorted_by(|one, next| one.end <= next.start) => (self.written, ranges),
            _ => (self.expanded, edits.iter().map(|edit| edit.replaced.clone()).collect()),
        };

        let mut at = ranges[0].start;
        let mut before = last_characters(&line[..at]);
        let mut after = before.clone();
        for (range, edit) in ranges.into_iter().zip(edits) {
            let old = first_characters(&line[range.clone()]);
            before += &format!("{}{old}", &line[at..range.start]);
            append(&mut after, &line[at..range.start]);
            append(&mut after, &edit.pattern.replace("{}", &old));
            at = range.end;
        }
        let end = first_characters(&line[at..]);
        before += &end;
        append(&mut after, &end);

        let with_single_blanks = |code: String| Vec::from_iter(code.split_whitespace()).join(" ");
        (with_single_blanks(before), with_single_blanks(after))
    }

    /// None for a part of what a macro gives.
    fn as_written(&self, replaced: &Range<usize>) -> Option<Range<usize>> {
        let start = self.expanded_tokens.partition_point(|token| token.start < replaced.start);
        let end = self.expanded_tokens.partition_point(|token| token.end <= replaced.end);
        let first = self.runs.iter().rposition(|run| run.written_place(start).is_some())?;
        let last = self.runs.iter().position(|run| run.written_place(end).is_some())?;

        // Between other runs lie the pieces of a macro's call, such as a comma where the expansion has an operator.
        let has_a_name_between = |pair: &[Run]| self.is_one_name(pair[0].written + pair[0].length..pair[1].written);
        let has_only_names = self.runs.get(first..=last)?.windows(2).all(has_a_name_between);
        let [first, last] = if has_only_names { [first, last] } else { [0, self.runs.len() - 1] };

        let edited = self.runs[first].written_place(start)?..self.runs[last].written_place(end)?;
        if self.repeated.iter().any(|argument| argument.start <= edited.start && edited.end <= argument.end) {
            return None;
        }
        let tokens = self.written_tokens.get(edited)?;
        let written = tokens.first()?.start..tokens.last()?.end;
        let text = &self.written[written.clone()];
        let is_whole = text.matches('(').count() == text.matches(')').count();
        if has_only_names || is_whole { Some(written) } else { None }
    }

    fn is_one_name(&self, tokens: Range<usize>) -> bool {
        matches!(&self.written_tokens[tokens], [only] if is_a_name(&self.written[only.clone()]))
    }
}

/// The common start and the common end, even if they are empty, and between them the runs that are long, or
/// that follow a sure one but for a single token.
fn sure_runs(written: &[&str], expanded: &[&str]) -> Vec<Run> {
    let start = written.iter().zip(expanded).take_while(|(one, other)| one == other).count();
    let [written, expanded] = [&written[start..], &expanded[start..]];
    let end = written.iter().rev().zip(expanded.iter().rev()).take_while(|(one, other)| one == other).count();
    let [written, expanded] = [written, expanded].map(|rest| &rest[..rest.len() - end]);

    let mut runs = vec![Run { written: 0, expanded: 0, length: start }];
    if written.len() + expanded.len() <= MOST_TOKENS {
        for operation in capture_diff_slices(Algorithm::Myers, written, expanded) {
            let (tag, old, new) = operation.as_tag_tuple();
            if tag != DiffTag::Equal {
                continue;
            }
            let run = Run { written: start + old.start, expanded: start + new.start, length: old.len() };
            let last = &runs[runs.len() - 1];
            let follows_one_token = [run.written - last.written, run.expanded - last.expanded] == [last.length + 1; 2];
            if run.length >= LEAST_SURE_RUN || follows_one_token {
                runs.push(run);
            }
        }
    }
    runs.push(Run { written: start + written.len(), expanded: start + expanded.len(), length: end });
    runs
}

/// The arguments of each call whose name is not in the expansion.
fn macro_arguments(written: &[&str], runs: &[Run]) -> Vec<Range<usize>> {
    let is_kept = |token: usize| runs.iter().any(|run| (run.written..run.written + run.length).contains(&token));
    let mut arguments = Vec::new();
    let mut start = 0;
    let mut depth = 0;
    for (at, &word) in written.iter().enumerate() {
        match (word, depth) {
            ("(", 0) if at > 0 && is_a_name(written[at - 1]) && !is_kept(at - 1) => {
                depth = 1;
                start = at + 1;
            }
            ("(", 1..) => depth += 1,
            ("," | ")", 1) => {
                arguments.push(start..at);
                start = at + 1;
                depth = usize::from(word == ",");
            }
            (")", 2..) => depth -= 1,
            _ => {}
        }
    }
    // The call may go on in the next line.
    if depth > 0 {
        arguments.push(start..written.len());
    }
    arguments
}

fn is_a_name(word: &str) -> bool {
    word.starts_with(|first: char| first.is_alphabetic() || first == '_')
}

/// Adds a piece of code, with a blank where two operators would otherwise become one.
fn append(code: &mut String, piece: &str) {
    let is_an_operator = |character: char| "+-*/&|<>".contains(character);
    if code.ends_with(is_an_operator) && piece.starts_with(is_an_operator) {
        code.push(' ');
    }
    code.push_str(piece);
}

/// Words, numbers and single other characters, without comments.
fn tokens(line: &str) -> Vec<Range<usize>> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"//.*|/\*.*?(?:\*/|$)|"(?:\\.|[^"\\])*"|\.?\d(?:[eEpP][-+]|[\w.])*|\w+|\S"#)
            .expect("a valid pattern")
    });
    let code = TOKEN.find_iter(line).filter(|token| !["//", "/*"].iter().any(|mark| token.as_str().starts_with(mark)));
    code.map(|token| token.range()).collect()
}

pub(super) fn first_characters(text: &str) -> String {
    match text.char_indices().nth(MOST_SHOWN) {
        Some((cut, _)) => format!("{}...", &text[..cut]),
        None => text.into(),
    }
}

fn last_characters(text: &str) -> String {
    match text.trim_start().char_indices().nth_back(MOST_SHOWN) {
        Some((cut, _)) => format!("...{}", &text.trim_start()[cut..]),
        None => text.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The line after an edit of what stands between `«` and `»` in its expansion.
    fn edited(written: &str, marked: &str, pattern: &str) -> String {
        let start = marked.find('«').unwrap();
        let end = marked.replace('«', "").find('»').unwrap();
        LinePair::new(written, &marked.replace(['«', '»'], "")).edit(&[Edit::new(start..end, pattern)]).1
    }

    #[test]
    fn an_edit_beside_macros_keeps_their_names_and_the_comments() {
        let written = "\ta[i * W] = /* é */ N + b; // sum";
        assert_eq!(edited(written, "a[i * 64] = 3 «+» b;", "-"), "a[i * W] = /* é */ N - b; // sum");
        assert_eq!(edited(written, "a[«i * 64»] = 3 + b;", "{} + 1"), "a[i * W + 1] = /* é */ N + b; // sum");
    }

    #[test]
    fn an_edit_of_a_whole_macro_replaces_its_name() {
        assert_eq!(edited("x = y * GAIN;", "x = y * «0.5f»;", "0.55f"), "x = y * 0.55f;");
        assert_eq!(edited("PUT(i, 7);", "«out[i] = (7)»;", ""), ";");
    }

    #[test]
    fn an_edit_inside_a_macro_shows_the_expansion() {
        let written = "x = AT(a + b);";
        assert_eq!(edited(written, "x = in[w «+» (a + b)];", "-"), "x = in[w - (a + b)];");
        assert_eq!(edited(written, "x = in[w + (a «+» b)];", "-"), "x = AT(a - b);");
    }

    #[test]
    fn an_operator_between_the_arguments_of_a_macro_is_not_their_comma() {
        let written = "Add(a[i], b[i], c[i]);";
        assert_eq!(edited(written, "a[i] = b[i] «+» c[i];", "-"), "a[i] = b[i] - c[i];");
        assert_eq!(edited(written, "«a[i] = b[i] + c[i]»;", ""), ";");
    }

    #[test]
    fn an_edit_of_one_use_of_a_macros_argument_shows_the_expansion() {
        assert_eq!(edited("x = SQ(a + b);", "x = ((a «+» b)*(a + b));", "-"), "x = ((a - b)*(a + b));");
        assert_eq!(edited("x = BOTH(a + b);", "x = f(a + b, a «+» b);", "-"), "x = f(a + b, a - b);");
    }

    #[test]
    fn operators_stay_apart() {
        assert_eq!(edited("x=a+-b;", "x=a«+»-b;", "-"), "x=a- -b;");
    }

    #[test]
    fn a_long_line_is_cut_around_the_edit() {
        let long = "é + ".repeat(500);
        let shown = edited("SUM", &format!("{long}«1» + {long}"), "2");
        assert!(shown.starts_with("...") && shown.ends_with("...") && shown.contains("é + 2 + é"), "{shown}");
        assert!(shown.chars().count() < 3 * MOST_SHOWN);
    }
}

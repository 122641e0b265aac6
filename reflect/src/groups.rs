//! Cuts tokens into declarations, lists and bracketed groups.

use crate::preprocess::UNCERTAIN;
use crate::token::Token;

/// The length of the bracketed group that `tokens` starts with, or 1 for any other token.
fn group_length(tokens: &[Token]) -> usize {
    let mut depth = 0isize;
    let closed = tokens.iter().position(|token| {
        depth +=
            isize::from(matches!(&*token.text, "(" | "[" | "{")) - isize::from(matches!(&*token.text, ")" | "]" | "}"));
        depth <= 0
    });
    closed.map_or(tokens.len(), |last| last + 1)
}

/// Single tokens and whole bracketed groups.
pub(crate) fn items(mut tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    std::iter::from_fn(move || tokens.split_off(..group_length(tokens)).filter(|item| !item.is_empty()))
}

pub(crate) fn inside(group: &[Token]) -> &[Token] {
    group.get(1..group.len() - 1).unwrap_or_default()
}

/// Splits at a separator outside brackets, and leaves out empty parts.
pub(crate) fn split<'a>(tokens: &'a [Token], separator: &str) -> Vec<&'a [Token]> {
    let (mut parts, mut start, mut at) = (Vec::new(), 0, 0);
    for item in items(tokens) {
        if item[0].is(separator) {
            parts.push(&tokens[start..at]);
            start = at + 1;
        }
        at += item.len();
    }
    parts.push(&tokens[start..]);
    parts.retain(|part| part.iter().any(|token| !token.is(UNCERTAIN)));
    parts
}

/// A declaration, the body if it defines a function, and what follows.
pub(crate) fn next_declaration(tokens: &[Token]) -> (&[Token], Option<&[Token]>, &[Token]) {
    let (mut at, mut function, mut initialized, mut after_name) = (0, false, false, false);
    for item in items(tokens) {
        let end = at + item.len();
        match &*item[0].text {
            ";" => return (&tokens[..at], None, &tokens[end..]),
            "{" if function && !initialized => return (&tokens[..at], Some(item), &tokens[end..]),
            "(" => function |= after_name,
            "=" => initialized = true,
            _ => {}
        }
        after_name = item[0].is_name() && !takes_annotation(&item[0]);
        at = end;
    }
    (tokens, None, &[])
}

pub(crate) fn takes_annotation(token: &Token) -> bool {
    matches!(&*token.text, "__attribute__" | "__attribute" | "_Pragma" | "_Alignas" | "_Static_assert")
}

//! The functions that a program defines, as names and tokens.

use super::brackets::{closing, scan_right, text, text_before};
use super::operators::with_whole_operators;
use crate::token::Token;
use crate::unit_tokens::unit_tokens;
use clreplay_format::Dispatch;

const QUALIFIERS: [&str; 16] = [
    "const",
    "volatile",
    "restrict",
    "__restrict",
    "__restrict__",
    "__const",
    "global",
    "__global",
    "local",
    "__local",
    "private",
    "__private",
    "constant",
    "__constant",
    "generic",
    "__generic",
];

pub(super) struct Function<'a> {
    pub name: &'a str,
    pub params: Vec<&'a [Token]>,
    /// With its braces.
    pub body: &'a [Token],
}

/// The tokens of all the units that have a source.
pub(super) fn program_tokens(dispatch: &Dispatch) -> Vec<Token> {
    let units = (0..dispatch.program.units().len()).filter_map(|unit| unit_tokens(dispatch, unit));
    with_whole_operators(units.flatten())
}

pub(super) fn functions(tokens: &[Token]) -> Vec<Function<'_>> {
    let mut found = Vec::new();
    let mut head = None;
    let mut at = 0;
    while at < tokens.len() {
        let is_bracket = matches!(text(tokens, at), "(" | "{");
        let end = if is_bracket { closing(tokens, at) } else { at };
        match text(tokens, at) {
            "(" if !text_before(tokens, at).starts_with("__attribute") => head = Some((at, end)),
            "{" => {
                if let Some((open, close)) = head.take() {
                    let params = split_at_commas(&tokens[open + 1..close]);
                    let body = &tokens[at..tokens.len().min(end + 1)];
                    found.push(Function { name: text_before(tokens, open), params, body });
                }
            }
            ";" | "=" => head = None,
            _ => {}
        }
        at = end + 1;
    }
    found
}

fn split_at_commas(tokens: &[Token]) -> Vec<&[Token]> {
    let mut parts = Vec::new();
    let mut start = 0;
    while start < tokens.len() {
        let end = scan_right(tokens, start, |text| text == ",");
        parts.push(&tokens[start..end]);
        start = end + 1;
    }
    parts
}

impl<'a> Function<'a> {
    pub(super) fn param_name(&self, index: usize) -> Option<&'a str> {
        let param = *self.params.get(index)?;
        let is_name = |token: &Token| token.is_name() && !token.text.starts_with("__attribute");

        let mut name = None;
        let mut at = 0;
        while at < param.len() {
            if matches!(text(param, at), "(" | "[") {
                at = closing(param, at);
            } else if is_name(&param[at]) {
                name = Some(&*param[at].text);
            }
            at += 1;
        }
        name
    }

    /// The name of the type that a pointer of this name is declared to point to.
    pub(super) fn pointee_of(&self, name: &str) -> Option<String> {
        for tokens in self.params.iter().chain([&self.body]) {
            if let Some(at) = tokens.iter().position(|token| token.is(name)) {
                return pointee(&tokens[..at]);
            }
        }
        None
    }
}

/// The name of the type in front of the star that `tokens` end with, qualifiers aside.
pub(super) fn pointee(tokens: &[Token]) -> Option<String> {
    let mut words = tokens.iter().rev().filter(|token| !QUALIFIERS.contains(&&*token.text));
    if !words.next()?.is("*") {
        return None;
    }
    let name = words.next().filter(|token| token.is_name())?;
    match words.next() {
        Some(keyword) if keyword.is("struct") || keyword.is("unsigned") => {
            Some(format!("{} {}", keyword.text, name.text))
        }
        _ => Some(name.text.to_string()),
    }
}

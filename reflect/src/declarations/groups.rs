//! Cuts tokens into declarations, lists and bracketed groups.

use crate::token::{Token, UNCERTAIN};

/// Takes the next item off the tokens: a whole bracketed group, or any other single token. It is never empty.
pub(crate) fn take_item<'a>(tokens: &mut &'a [Token]) -> Option<&'a [Token]> {
    if tokens.is_empty() {
        return None;
    }
    tokens.split_off(..item_length(tokens))
}

/// The length of the item that `tokens` starts with. A group that is never closed takes all that is left.
fn item_length(tokens: &[Token]) -> usize {
    let mut depth = 0isize;
    for (index, token) in tokens.iter().enumerate() {
        match &*token.text {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth -= 1,
            _ => {}
        }
        if depth <= 0 {
            return index + 1;
        }
    }
    tokens.len()
}

/// What lies between the brackets of a group.
pub(crate) fn inside(group: &[Token]) -> &[Token] {
    match group {
        [_, inside @ .., _] => inside,
        _ => &[],
    }
}

/// Splits at a separator outside brackets, and leaves out empty parts.
pub(crate) fn split<'a>(tokens: &'a [Token], separator: &str) -> Vec<&'a [Token]> {
    let mut parts = Vec::new();
    let mut start = 0;
    let mut at = 0;
    while at < tokens.len() {
        if tokens[at].is(separator) {
            parts.push(&tokens[start..at]);
            start = at + 1;
        }
        at += item_length(&tokens[at..]);
    }
    parts.push(&tokens[start..]);

    parts.retain(|part| part.iter().any(|token| !token.is(UNCERTAIN)));
    parts
}

/// The tokens of one declaration.
pub(crate) struct Declaration<'a> {
    /// All that comes before the `;` or the body.
    pub head: &'a [Token],
    /// The body with its braces, if this defines a function.
    pub body: Option<&'a [Token]>,
}

/// Takes the next declaration off the tokens.
pub(crate) fn take_declaration<'a>(tokens: &mut &'a [Token]) -> Declaration<'a> {
    let all = *tokens;
    let mut head_length = 0;
    let mut is_function = false;
    let mut has_initializer = false;
    let mut after_name = false;

    while let Some(item) = take_item(tokens) {
        match &*item[0].text {
            ";" => break,
            "{" if is_function && !has_initializer => {
                return Declaration { head: &all[..head_length], body: Some(item) };
            }
            "(" => is_function |= after_name,
            "=" => has_initializer = true,
            _ => {}
        }
        after_name = item[0].is_name() && !is_annotation(&item[0]);
        head_length += item.len();
    }
    Declaration { head: &all[..head_length], body: None }
}

/// Whether a token is a keyword that a group in parentheses follows, and that declares nothing.
pub(crate) fn is_annotation(token: &Token) -> bool {
    matches!(&*token.text, "__attribute__" | "__attribute" | "_Pragma" | "_Alignas" | "_Static_assert")
}

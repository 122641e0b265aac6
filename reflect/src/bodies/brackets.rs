//! Moving over tokens at one level of brackets.

use crate::token::Token;

/// The text of a token, which is empty outside the list.
pub(crate) fn text(tokens: &[Token], index: usize) -> &str {
    tokens.get(index).map_or("", |token| &token.text)
}

/// The text of the token in front of `index`.
pub(crate) fn text_before(tokens: &[Token], index: usize) -> &str {
    index.checked_sub(1).map_or("", |before| text(tokens, before))
}

fn opens(text: &str) -> bool {
    matches!(text, "(" | "[" | "{")
}

fn closes(text: &str) -> bool {
    matches!(text, ")" | "]" | "}")
}

/// The first index from `start` on that closes the enclosing bracket, or at this level is one that `stops`.
pub(super) fn scan_right(tokens: &[Token], start: usize, stops: impl Fn(&str) -> bool) -> usize {
    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate().skip(start) {
        if depth == 0 && (closes(&token.text) || stops(&token.text)) {
            return index;
        }
        if opens(&token.text) {
            depth += 1;
        } else if closes(&token.text) {
            depth -= 1;
        }
    }
    tokens.len()
}

/// The mirror of [`scan_right`]: the index after the token that ends the scan.
pub(super) fn scan_left(tokens: &[Token], end: usize, stops: impl Fn(&str) -> bool) -> usize {
    let mut depth = 0;
    for (index, token) in tokens[..end].iter().enumerate().rev() {
        if depth == 0 && (opens(&token.text) || stops(&token.text)) {
            return index + 1;
        }
        if closes(&token.text) {
            depth += 1;
        } else if opens(&token.text) {
            depth -= 1;
        }
    }
    0
}

/// The bracket that closes the one at `open`.
pub(crate) fn closing(tokens: &[Token], open: usize) -> usize {
    scan_right(tokens, open + 1, |_| false)
}

/// The bracket that opens the one at `close`.
pub(super) fn opening(tokens: &[Token], close: usize) -> usize {
    scan_left(tokens, close, |_| false).saturating_sub(1)
}

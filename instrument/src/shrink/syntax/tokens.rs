//! The tokens of a preprocessed text.

use crate::source::scan::{end_of, end_of_quoted, is_in_word};

/// The longest come first.
const OPERATORS: [&str; 22] = [
    "<<=", ">>=", "...", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+=", "-=", "*=", "/=",
    "%=", "&=", "|=", "^=",
];

/// A directive is one token.
pub(super) fn tokens(text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_ascii_start();
    while !rest.is_empty() {
        let (token, after) = rest.split_at(length_of_first(rest).min(rest.len()));
        tokens.push(token.trim_ascii_end());
        rest = after.trim_ascii_start();
    }
    tokens
}

fn length_of_first(text: &str) -> usize {
    let bytes = text.as_bytes();
    match bytes {
        [b'#', ..] => end_of(bytes, 1, |byte| byte != b'\n'),
        [quote @ (b'"' | b'\''), ..] => end_of_quoted(bytes, 1, *quote),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => length_of_number(bytes),
        [first, ..] if is_in_word(*first) => end_of(bytes, 1, is_in_word),
        _ => OPERATORS.iter().find(|operator| text.starts_with(**operator)).map_or(1, |operator| operator.len()),
    }
}

fn length_of_number(bytes: &[u8]) -> usize {
    let goes_on = |pair: &&[u8]| {
        let is_sign_of_exponent = b"eEpP".contains(&pair[0]) && b"+-".contains(&pair[1]);
        is_in_word(pair[1]) || pair[1] == b'.' || is_sign_of_exponent
    };
    1 + bytes.windows(2).take_while(goes_on).count()
}

pub(crate) fn is_name(token: &str) -> bool {
    token.bytes().next().is_some_and(|first| is_in_word(first) && !first.is_ascii_digit())
}

pub(super) fn is_literal(token: &str) -> bool {
    matches!(token.as_bytes(), [b'0'..=b'9' | b'"' | b'\'', ..] | [b'.', b'0'..=b'9', ..])
}

/// `global` for `__global`, and `inline` for `__inline__`.
pub(crate) fn without_underscores(keyword: &str) -> &str {
    keyword.strip_prefix("__").map_or(keyword, |rest| rest.trim_end_matches("__"))
}

//! The names and the punctuation of a preprocessed text.

use std::ops::Range;

/// Each word and each other character, with its place. Literals in quotes and directives are passed over.
pub(super) fn pieces(text: &str) -> impl Iterator<Item = (&str, Range<usize>)> {
    let bytes = text.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let start = at;
            let first = *bytes.get(start)?;
            at += 1;
            match first {
                b'#' => at = end_of(bytes, at, |byte| byte != b'\n'),
                b'"' | b'\'' => at = end_of_quoted(bytes, at, first),
                _ if first.is_ascii_whitespace() => {}
                _ => {
                    if is_in_word(first) {
                        at = end_of(bytes, at, is_in_word);
                    }
                    return Some((&text[start..at], start..at));
                }
            }
        }
    })
}

pub(crate) fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$') || !byte.is_ascii()
}

pub(crate) fn end_of(bytes: &[u8], start: usize, goes_on: impl Fn(u8) -> bool) -> usize {
    start + bytes[start..].iter().take_while(|&&byte| goes_on(byte)).count()
}

pub(crate) fn end_of_quoted(bytes: &[u8], mut at: usize, quote: u8) -> usize {
    while at < bytes.len() && bytes[at] != quote {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    at + 1
}

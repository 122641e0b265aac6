//! Splits C source into lines of tokens.

use crate::token::{Line, Token};
use clreplay_format::text::from_bytes;

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";
/// The operators of two characters that macros and constant expressions need.
const PAIRS: [&[u8; 2]; 9] = [b"##", b"&&", b"||", b"==", b"!=", b"<=", b">=", b"<<", b">>"];

pub(crate) fn tokens(text: &str) -> Vec<Token> {
    lines(text.as_bytes()).flat_map(|line| line.tokens).collect()
}

pub(crate) fn lines(source: &[u8]) -> impl Iterator<Item = Line> {
    let at = if source.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
    Scanner { source, at }
}

struct Scanner<'a> {
    source: &'a [u8],
    at: usize,
}

impl Iterator for Scanner<'_> {
    type Item = Line;

    fn next(&mut self) -> Option<Line> {
        self.peek()?;
        Some(self.line())
    }
}

impl Scanner<'_> {
    /// The next byte, after any line continuations, which are skipped for good.
    fn peek(&mut self) -> Option<u8> {
        loop {
            match &self.source[self.at..] {
                [b'\\', b'\r', b'\n', ..] => self.at += 3,
                [b'\\', b'\n' | b'\r', ..] => self.at += 2,
                rest => return rest.first().copied(),
            }
        }
    }

    fn take_byte(&mut self) -> Option<u8> {
        let byte = self.peek()?;
        self.at += 1;
        Some(byte)
    }

    fn take_if(&mut self, wanted: impl FnOnce(u8) -> bool) -> Option<u8> {
        let byte = self.peek()?;
        if !wanted(byte) {
            return None;
        }
        self.at += 1;
        Some(byte)
    }

    fn take_within_line(&mut self) -> Option<u8> {
        self.take_if(|byte| !ends_line(byte))
    }

    fn line(&mut self) -> Line {
        let start = self.at;
        let mut tokens = Vec::new();
        let mut spaced = true;

        while let Some(first) = self.take_byte()
            && !ends_line(first)
        {
            let second = self.peek();
            if first == b'/' && second == Some(b'/') {
                self.skip_line_comment();
            } else if first == b'/' && second == Some(b'*') {
                self.skip_block_comment();
                spaced = true;
            } else if first.is_ascii_whitespace() || first == 0 {
                spaced = true;
            } else {
                let text = self.token(first);
                tokens.push(Token::new(&from_bytes(&text), spaced));
                spaced = false;
            }
        }
        Line { tokens, span: start..self.at }
    }

    fn skip_line_comment(&mut self) {
        while self.take_within_line().is_some() {}
    }

    /// Skips from the `*` that opens a comment to the end of that comment.
    fn skip_block_comment(&mut self) {
        self.at += 1;
        while let Some(byte) = self.take_byte() {
            if byte == b'*' && self.take_if(|next| next == b'/').is_some() {
                break;
            }
        }
    }

    /// The text of the token that starts with `first`, which is already taken.
    fn token(&mut self, first: u8) -> Vec<u8> {
        let mut text = vec![first];
        if first == b'"' || first == b'\'' {
            self.finish_quoted(first, &mut text);
        } else if first.is_ascii_digit() {
            self.finish_number(&mut text);
        } else if is_in_word(first) {
            self.finish_word(&mut text);
        } else if first == b'.' && self.source[self.at..].starts_with(b"..") {
            self.at += 2;
            text.extend(b"..");
        } else if let Some(second) = self.take_if(|second| PAIRS.contains(&&[first, second])) {
            text.push(second);
        }
        text
    }

    /// Takes the rest of a string or a character. One that is never closed ends with its line.
    fn finish_quoted(&mut self, quote: u8, text: &mut Vec<u8>) {
        while let Some(byte) = self.take_within_line() {
            text.push(byte);
            if byte == quote {
                break;
            }
            if byte == b'\\'
                && let Some(escaped) = self.take_within_line()
            {
                text.push(escaped);
            }
        }
    }

    fn finish_number(&mut self, text: &mut Vec<u8>) {
        while let Some(byte) = self.take_if(|byte| continues_number(text, byte)) {
            text.push(byte);
        }
    }

    fn finish_word(&mut self, text: &mut Vec<u8>) {
        while let Some(byte) = self.take_if(is_in_word) {
            text.push(byte);
        }
    }
}

fn ends_line(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

fn continues_number(number: &[u8], byte: u8) -> bool {
    let starts_exponent = matches!(number.last(), Some(b'e' | b'E' | b'p' | b'P'));
    is_in_word(byte) || byte == b'.' || (starts_exponent && matches!(byte, b'+' | b'-'))
}

//! Splits C source into preprocessing tokens.

use std::ops::Range;
use std::rc::Rc;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Token {
    pub text: Rc<str>,
    /// White space comes before it.
    pub spaced: bool,
    /// It named a macro while that macro was being expanded, and never expands again.
    pub painted: bool,
}

impl Token {
    pub(crate) fn new(text: &str, spaced: bool) -> Self {
        Self { text: text.into(), spaced, painted: false }
    }

    pub(crate) fn is(&self, text: &str) -> bool {
        &*self.text == text
    }

    pub(crate) fn is_name(&self) -> bool {
        self.text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
    }
}

/// A line, with its continuations joined and its comments gone.
#[derive(Debug, Default)]
pub(crate) struct Line {
    pub tokens: Vec<Token>,
    /// Where it lies in the source.
    pub span: Range<usize>,
}

impl Line {
    /// The name of the directive, and what follows it.
    pub(crate) fn directive(&self) -> Option<(&str, &[Token])> {
        match &self.tokens[..] {
            [hash, name, rest @ ..] if hash.is("#") => Some((&name.text, rest)),
            _ => None,
        }
    }
}

/// Writes tokens out again, with one blank where there was white space.
pub(crate) fn spell(tokens: &[Token]) -> String {
    let mut text = String::new();
    for token in tokens {
        if token.spaced && !text.is_empty() {
            text.push(' ');
        }
        text.push_str(&token.text);
    }
    text
}

pub(crate) fn tokens(text: &str) -> Vec<Token> {
    lines(text.as_bytes()).flat_map(|line| line.tokens).collect()
}

pub(crate) fn lines(source: &[u8]) -> impl Iterator<Item = Line> {
    let mut scanner = Scanner { source, at: if source.starts_with(b"\xef\xbb\xbf") { 3 } else { 0 } };
    std::iter::from_fn(move || scanner.peek().is_some().then(|| scanner.line()))
}

#[derive(Clone)]
struct Scanner<'a> {
    source: &'a [u8],
    at: usize,
}

impl Scanner<'_> {
    fn peek(&mut self) -> Option<u8> {
        loop {
            match self.source[self.at..] {
                [b'\\', b'\r', b'\n', ..] => self.at += 3,
                [b'\\', b'\n' | b'\r', ..] => self.at += 2,
                ref rest => return rest.first().copied(),
            }
        }
    }

    fn take_if(&mut self, wanted: impl FnOnce(u8) -> bool) -> Option<u8> {
        let byte = self.peek().filter(|&byte| wanted(byte))?;
        self.at += 1;
        Some(byte)
    }

    fn line(&mut self) -> Line {
        let ends_line = |byte| matches!(byte, b'\n' | b'\r');
        let (start, mut tokens, mut spaced) = (self.at, Vec::new(), true);
        while let Some(first) = self.take_if(|_| true).filter(|&byte| !ends_line(byte)) {
            match (first, self.peek()) {
                (b'/', Some(b'/')) => while self.take_if(|byte| !ends_line(byte)).is_some() {},
                (b'/', Some(b'*')) => {
                    self.at += 1;
                    while self.take_if(|_| true).is_some_and(|b| b != b'*' || self.take_if(|b| b == b'/').is_none()) {}
                    spaced = true;
                }
                _ if first.is_ascii_whitespace() || first == 0 => spaced = true,
                _ => tokens.push(Token::new(&String::from_utf8_lossy(&self.token(first)), std::mem::take(&mut spaced))),
            }
        }
        Line { tokens, span: start..self.at }
    }

    fn token(&mut self, first: u8) -> Vec<u8> {
        let in_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || byte >= 0x80;
        let mut text = vec![first];
        if first == b'"' || first == b'\'' {
            let inside = |byte| !matches!(byte, b'\n' | b'\r');
            while let Some(byte) = self.take_if(inside) {
                text.push(byte);
                if byte == first {
                    break;
                }
                text.extend(self.take_if(|next| byte == b'\\' && inside(next)));
            }
        } else if first.is_ascii_digit() {
            let signed =
                |text: &[u8], byte| matches!((text.last(), byte), (Some(b'e' | b'E' | b'p' | b'P'), b'+' | b'-'));
            while let Some(byte) = self.take_if(|byte| in_word(byte) || byte == b'.' || signed(&text, byte)) {
                text.push(byte);
            }
        } else if in_word(first) {
            text.extend(std::iter::from_fn(|| self.take_if(in_word)));
        } else if first == b'.' && self.source[self.at..].starts_with(b"..") {
            self.at += 2;
            text.extend(b"..");
        } else {
            let pairs = [b"##", b"&&", b"||", b"==", b"!=", b"<=", b">=", b"<<", b">>"];
            text.extend(self.take_if(|second| pairs.contains(&&[first, second])));
        }
        text
    }
}

//! The preprocessing tokens of C, and lines of them.

use std::ops::Range;
use std::rc::Rc;

/// A token that the preprocessor leaves where a condition asked about something that only the device's compiler knows.
pub(crate) const UNCERTAIN: &str = "@uncertain";
/// A token that the preprocessor leaves for `#pragma pack`.
pub(crate) const PACKING: &str = "@pack";

/// A name, a literal or a piece of punctuation.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Token {
    pub text: Rc<str>,
    /// Whether white space comes before it.
    pub spaced: bool,
    /// Whether it named a macro while that macro was being expanded, after which C never expands it.
    pub never_expands: bool,
}

impl Token {
    pub(crate) fn new(text: &str, spaced: bool) -> Self {
        Self { text: text.into(), spaced, never_expands: false }
    }

    pub(crate) fn is(&self, text: &str) -> bool {
        &*self.text == text
    }

    pub(crate) fn is_name(&self) -> bool {
        self.text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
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

//! A place among tokens, and the names of the types that have been declared before it.

use super::tokens::without_underscores;
use super::tree::{Kind, Node};
use clreplay_compare::Type;
use std::collections::HashMap;

/// The words that stand beside a type's name, apart from the qualifiers of a parameter.
const OTHER_QUALIFIERS: [&str; 8] = ["register", "signed", "unsigned", "short", "long", "struct", "union", "enum"];
/// The built-in types that hold no plain numbers, or whose size is the device's.
const OTHER_TYPES: [&str; 10] = [
    "void",
    "bool",
    "size_t",
    "ptrdiff_t",
    "intptr_t",
    "uintptr_t",
    "sampler_t",
    "event_t",
    "cl_mem_fence_flags",
    "atomic_flag",
];

pub(super) struct Cursor<'a> {
    tokens: &'a [&'a str],
    at: usize,
    /// For each typedef, whether it is a vector.
    pub typedefs: HashMap<String, bool>,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(tokens: &'a [&'a str]) -> Self {
        Self { tokens, at: 0, typedefs: HashMap::new() }
    }

    /// The token so many places on. Past the end it is empty.
    pub(super) fn ahead(&self, distance: usize) -> &'a str {
        self.tokens.get(self.at + distance).copied().unwrap_or_default()
    }

    pub(super) fn peek(&self) -> &'a str {
        self.ahead(0)
    }

    pub(super) fn take(&mut self) -> &'a str {
        let token = self.peek();
        self.at += 1;
        token
    }

    pub(super) fn eat(&mut self, token: &str) -> bool {
        self.expect(token).is_some()
    }

    pub(super) fn expect(&mut self, token: &str) -> Option<()> {
        if self.peek() != token {
            return None;
        }
        self.at += 1;
        Some(())
    }

    /// Reads something, or else stays where it is.
    pub(super) fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.at;
        let outcome = read(self);
        if outcome.is_none() {
            self.at = start;
        }
        outcome
    }

    /// The next token, and if that opens a bracket, all up to the one that closes it.
    pub(super) fn group(&mut self) -> Vec<Node> {
        let mut words = Vec::new();
        let mut depth = 0;
        while !self.peek().is_empty() && (words.is_empty() || depth > 0) {
            let token = self.take();
            match token {
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth -= 1,
                _ => {}
            }
            words.push(Node::leaf(Kind::Word, token));
        }
        words
    }

    /// Whether a declaration or a cast may begin with a token.
    pub(super) fn is_of_a_type(&self, token: &str) -> bool {
        let is_image = token.starts_with("image") && token.ends_with("_t");
        let is_built_in = Type::builtin(token).is_some() || OTHER_TYPES.contains(&token) || is_image;
        is_qualifier(token) || is_built_in || self.typedefs.contains_key(token)
    }

    pub(super) fn is_vector(&self, ty: &Node) -> bool {
        let is_vector = |word: &str| {
            matches!(Type::builtin(word), Some(Type::Vector(..))) || self.typedefs.get(word) == Some(&true)
        };
        ty.mentions().any(is_vector) && ty.mentions().all(|word| word != "*")
    }
}

pub(super) fn is_qualifier(token: &str) -> bool {
    let word = without_underscores(token);
    let is_of_a_parameter = !word.ends_with('_') && clreplay_reflect::is_qualifier(word);
    is_of_a_parameter || OTHER_QUALIFIERS.contains(&word)
}

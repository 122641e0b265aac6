//! One source, preprocessed and parsed.

use super::places::Places;
use super::scan::pieces;
use crate::clang::ast::{Kind, Node};
use std::ops::Range;

pub(crate) struct SourceUnit {
    pub text: String,
    /// The declarations at the top level, with those of clang's own header.
    pub declarations: Vec<Node>,
    pub places: Places,
    /// The place of each parenthesis, and how many are open after it.
    parentheses: Vec<(usize, i32)>,
}

impl SourceUnit {
    pub(crate) fn new(text: String, declarations: Vec<Node>) -> Self {
        let mut parentheses = Vec::new();
        let mut open = 0;
        for (piece, span) in pieces(&text) {
            match piece {
                "(" => open += 1,
                ")" => open -= 1,
                _ => continue,
            }
            parentheses.push((span.start, open));
        }
        Self { places: Places::of(&text), text, declarations, parentheses }
    }

    /// Whether any of some words stands in it.
    pub(crate) fn mentions(&self, words: &[&str]) -> bool {
        pieces(&self.text).any(|(piece, _)| words.contains(&piece))
    }

    /// The functions that have a body.
    pub(crate) fn functions(&self) -> impl Iterator<Item = &Node> {
        self.declarations.iter().filter(|node| node.body().is_some() && self.is_own_function(node))
    }

    /// Whether a node declares a function in this text, and not in clang's header.
    pub(crate) fn is_own_function(&self, node: &Node) -> bool {
        node.kind == Kind::FunctionDecl && self.text.get(node.name_span()) == Some(&node.name)
    }

    /// An expression's text. clang ends `(float4)(x)` before its last parenthesis, so this closes what is open.
    pub(crate) fn span(&self, node: &Node) -> Range<usize> {
        let extent = node.extent();
        let open_before = self.open_at(extent.start);
        if self.open_at(extent.end) <= open_before {
            return extent;
        }
        extent.start..self.end_of_parentheses(extent.end, open_before)
    }

    /// Where the operator between two operands stands.
    pub(crate) fn operator_span(&self, operation: &Node) -> Range<usize> {
        let after_left = self.span(&operation.inner[0]).end;
        let first = pieces(&self.text[after_left..]).next().map_or(0, |(_, span)| span.start);
        after_left + first..after_left + first + operation.opcode.len()
    }

    /// Where the comma or the semicolon after a variable's declarator stands.
    pub(crate) fn end_of_declarator(&self, variable: &Node) -> usize {
        let start = variable.extent().end;
        let open = self.open_at(variable.extent().start);
        let mut separators = pieces(&self.text[start..]).filter(|(piece, _)| matches!(*piece, "," | ";"));
        let found = separators.find(|(_, span)| self.open_at(start + span.start) == open);
        start + found.expect("a declaration ends").1.start
    }

    /// A function's parameters with their parentheses.
    pub(crate) fn parameter_list(&self, function: &Node) -> Range<usize> {
        let after_name = self.parentheses_from(function.name_span().end);
        let opening = after_name.iter().find(|(at, _)| self.text[*at..].starts_with('('));
        let &(start, open) = opening.expect("a function has a parameter list");
        start..self.end_of_parentheses(start, open - 1)
    }

    fn parentheses_from(&self, offset: usize) -> &[(usize, i32)] {
        &self.parentheses[self.parentheses.partition_point(|&(at, _)| at < offset)..]
    }

    fn open_at(&self, offset: usize) -> i32 {
        let before = self.parentheses.len() - self.parentheses_from(offset).len();
        self.parentheses[..before].last().map_or(0, |&(_, open)| open)
    }

    /// The end of the first parenthesis from `offset` on that leaves only so many open.
    fn end_of_parentheses(&self, offset: usize, still_open: i32) -> usize {
        let closing = self.parentheses_from(offset).iter().find(|&&(_, open)| open == still_open);
        closing.map_or(offset, |&(at, _)| at + 1)
    }
}

//! What the parts of the pass share while they rewrite one unit.

use super::library::Library;
use super::objects::Objects;
use super::provenance::Provenance;
use super::site::{Site, Subject};
use crate::clang::ast::Node;
use crate::source::parameter::OwnFunctions;
use crate::source::places::FileLine;
use crate::source::rewrite::{Rewrite, Snippet};
use crate::source::unit::SourceUnit;

/// The name of each function's pointer to the work-item's state.
pub(super) const STATE: &str = "clreplay";

/// What is gathered over all units.
pub(super) struct Program<'a> {
    pub objects: Objects<'a>,
    pub provenance: Provenance<'a>,
    pub library: Library,
    pub sites: Vec<Site>,
    /// The accesses whose bounds cannot be known.
    pub unchecked: Vec<FileLine>,
    /// The objects that have no value, and cannot be given one.
    pub unfilled: Vec<usize>,
    pub traced: &'a [usize],
}

pub(super) struct Scope<'a, 'p> {
    pub program: &'p mut Program<'a>,
    pub unit: &'a SourceUnit,
    /// The unit's place among all.
    pub index: usize,
    pub own_functions: OwnFunctions<'a>,
    pub rewrite: Rewrite,
}

impl Scope<'_, '_> {
    pub(super) fn line_of(&self, node: &Node) -> FileLine {
        self.unit.places.at(node.extent().start)
    }

    /// Adds a site, and returns its number.
    pub(super) fn site(&mut self, node: &Node, subject: Subject) -> usize {
        self.program.sites.push(Site { at: self.line_of(node), subject });
        self.program.sites.len() - 1
    }

    pub(super) fn leave_unchecked(&mut self, node: &Node) {
        self.program.unchecked.push(self.line_of(node));
    }

    /// An expression, with whatever is rewritten in it.
    pub(super) fn code(&self, node: &Node) -> Snippet {
        Snippet::old(self.unit.span(node))
    }

    /// An expression as a message quotes it.
    pub(super) fn quote(&self, node: &Node) -> String {
        self.unit.text[self.unit.span(node)].split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// Puts an expression into a pattern, in place of its `{}`.
    pub(super) fn wrap(&mut self, node: &Node, pattern: &str) {
        self.rewrite.replace(self.unit.span(node), Snippet::fill(pattern, [self.code(node)]));
    }

    /// The name and the arguments of a call of a built-in function.
    pub(super) fn builtin<'n>(&self, node: &'n Node) -> Option<(&'n str, &'n [Node])> {
        let (callee, args) = node.call()?;
        if self.own_functions.contains(callee) { None } else { Some((&callee.name, args)) }
    }

    /// Whether evaluating an expression twice does the same as once.
    pub(super) fn is_repeatable(&self, node: &Node) -> bool {
        node.descendants().all(|part| match part.call() {
            Some((callee, _)) => !self.own_functions.contains(callee) && !callee.name.starts_with("atom"),
            None => !part.changes_its_operand(),
        })
    }
}

//! What it takes to write the noisy form of one expression.

use super::facts::Facts;
use crate::clang::ast::Node;
use crate::noise::library::Library;
use crate::noise::step::Step;
use crate::numeric::Numeric;
use crate::source::rewrite::Snippet;
use crate::source::unit::SourceUnit;

pub(super) const SEED: &str = "clreplay_seed";

pub(super) struct Site<'a> {
    pub unit: &'a SourceUnit,
    pub facts: &'a Facts<'a>,
    pub library: Library<'a>,
    /// The declarations that go to the top of the function at hand.
    pub temporaries: Vec<String>,
}

impl Site<'_> {
    /// An expression as it stands, with its own noise.
    pub(super) fn code(&self, node: &Node) -> Snippet {
        // Compilers limit how deep parentheses go, and each step adds a pair.
        Snippet::old(self.unit.span(node.without_parentheses()))
    }

    /// The same as an operand of some type, which is converted or widened as the operator would have it.
    pub(super) fn operand(&self, node: &Node, ty: Numeric) -> Snippet {
        if node.bare().ty.numeric() == Some(ty) {
            return self.code(node);
        }
        Snippet::fill(&format!("({ty})({{}})"), [self.code(node)])
    }

    pub(super) fn step(&mut self, step: &Step, ty: Numeric, operands: Vec<Snippet>) -> Snippet {
        with_seed(&self.library.function(step, ty), operands)
    }

    /// A new variable of this type.
    pub(super) fn temporary(&mut self, ty: impl ToString) -> Snippet {
        let name = format!("clreplay_{}", self.temporaries.len());
        self.temporaries.push(format!("{} {name};", ty.to_string()));
        Snippet::new(name)
    }
}

pub(super) fn with_seed(function: &str, mut args: Vec<Snippet>) -> Snippet {
    args.push(Snippet::new(SEED));
    Snippet::call(function, args)
}

pub(super) fn assign(target: &Snippet, value: Snippet) -> Snippet {
    Snippet::fill("{} = {}", [target.clone(), value])
}

/// Expressions one after the other. The value is that of the last.
pub(super) fn in_turn(expressions: Vec<Snippet>) -> Snippet {
    Snippet::call("", expressions)
}

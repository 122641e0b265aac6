//! What is known of a unit's variables.

use crate::clang::ast::{Kind, Node};
use crate::noise::samplers::agreed;
use crate::source::unit::SourceUnit;
use clreplay_format::{Binding, Filter, Launch, Sampler};
use std::collections::{HashMap, HashSet};

/// The bits of a sampler's initializer in clang's header.
const NORMALIZED_COORDINATES: u64 = 0x01;
const LINEAR_FILTER: u64 = 0x20;

/// All by the ids of declarations.
#[derive(Default)]
pub(super) struct Facts<'a> {
    /// The variables that a compiler can work out.
    constants: HashSet<&'a str>,
    /// The variables and arrays that are given a sum somewhere.
    sums: HashSet<&'a str>,
    /// The variables that are added to something.
    terms: HashSet<&'a str>,
    samplers: HashMap<&'a str, Sampler>,
    /// Every sampler that the program can get.
    all_samplers: Vec<Sampler>,
}

impl<'a> Facts<'a> {
    pub(super) fn of(unit: &'a SourceUnit, launch: &Launch) -> Self {
        let mut facts = Self::default();
        for declaration in &unit.declarations {
            facts.learn(declaration, false);
        }

        let kernel = unit.functions().find(|function| function.name == launch.kernel);
        for (index, arg) in launch.args.iter().enumerate() {
            let Binding::Sampler(sampler) = arg.binding else { continue };
            facts.all_samplers.push(sampler);
            if let Some(param) = kernel.and_then(|kernel| kernel.params().nth(index)) {
                facts.samplers.insert(&param.id, sampler);
            }
        }
        facts
    }

    fn learn(&mut self, node: &'a Node, is_in_loop: bool) {
        if let Some(value) = node.initializer() {
            if (node.ty.has("const") || node.ty.has("__constant")) && self.is_constant(value) {
                self.constants.insert(&node.id);
            }
            if is_sum(value) {
                self.sums.insert(&node.id);
            }
            if node.ty.has("sampler_t")
                && let Some(sampler) = literal_sampler(value)
            {
                self.samplers.insert(&node.id, sampler);
            }
        }
        if node.cast_kind == "IntToOCLSampler" {
            self.all_samplers.extend(literal_sampler(node));
        }

        if matches!(node.opcode.as_str(), "+" | "+=" | "-=") && node.ty.float().is_some() {
            self.terms.extend(node.inner.iter().filter_map(Node::named).map(|variable| variable.id.as_str()));
        }
        // One addition into global memory, as in `y[i] += x[i]`, is all of its sum that this kernel makes.
        if let Some((target, value)) = node.assignment()
            && (is_sum(value) || matches!(node.opcode.as_str(), "+=" | "-="))
            && (is_in_loop || !target.ty.has("__global"))
            && let Some(variable) = target.root_variable()
        {
            self.sums.insert(&variable.id);
        }

        let is_loop = matches!(node.kind, Kind::ForStmt | Kind::WhileStmt | Kind::DoStmt);
        for child in node.children() {
            self.learn(child, is_in_loop || is_loop);
        }
    }

    /// Whether compilers work it out beforehand. All do that alike, and it may have to stay a constant.
    pub(super) fn is_constant(&self, node: &Node) -> bool {
        match node.kind {
            Kind::FloatingLiteral | Kind::IntegerLiteral | Kind::UnaryExprOrTypeTraitExpr => true,
            Kind::DeclRefExpr => node.named().is_some_and(|named| {
                named.kind == Kind::EnumConstantDecl || self.constants.contains(named.id.as_str())
            }),
            Kind::BinaryOperator
            | Kind::ConditionalOperator
            | Kind::CStyleCastExpr
            | Kind::ImplicitCastExpr
            | Kind::ParenExpr
            | Kind::UnaryOperator => node.inner.iter().rev().all(|child| self.is_constant(child)),
            _ => false,
        }
    }

    /// Whether an operand is a sum, or may hold one.
    pub(super) fn may_be_sum(&self, node: &Node) -> bool {
        is_sum(node) || node.root_variable().is_some_and(|variable| self.sums.contains(variable.id.as_str()))
    }

    pub(super) fn is_a_term(&self, variable: &Node) -> bool {
        self.terms.contains(variable.id.as_str())
    }

    /// The sampler that an expression gives. If that came through a parameter, all the program's must agree.
    pub(super) fn sampler(&self, node: &Node) -> Option<Sampler> {
        let named = node.named().and_then(|variable| self.samplers.get(variable.id.as_str()).copied());
        named.or_else(|| literal_sampler(node)).or_else(|| agreed(&self.all_samplers))
    }
}

pub(super) fn is_sum(node: &Node) -> bool {
    let bare = node.bare();
    let is_sum_of_products =
        bare.call().is_some_and(|(callee, _)| matches!(callee.name.as_str(), "mad" | "fma" | "dot"));
    let is_addition = bare.kind == Kind::BinaryOperator && matches!(bare.opcode.as_str(), "+" | "-");
    is_sum_of_products || (is_addition && bare.ty.float().is_some())
}

fn literal_sampler(node: &Node) -> Option<Sampler> {
    let bits = flags(node)?;
    let filter = if bits & LINEAR_FILTER == 0 { Filter::Nearest } else { Filter::Linear };
    Some(Sampler { normalized: bits & NORMALIZED_COORDINATES != 0, filter, ..Sampler::default() })
}

fn flags(node: &Node) -> Option<u64> {
    let bare = node.bare();
    match (bare.opcode.as_str(), &bare.inner[..]) {
        ("|" | "+", [left, right]) => Some(flags(left)? | flags(right)?),
        _ => bare.number(),
    }
}

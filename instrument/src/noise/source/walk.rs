//! Visits every expression that is evaluated at run time.

use super::arithmetic::{self, Surroundings};
use super::calls;
use super::facts::Facts;
use super::site::{SEED, Site};
use crate::clang::ast::{Kind, Node};
use crate::noise::library::Library;
use crate::source::parameter::OwnFunctions;
use crate::source::rewrite::{Rewrite, Snippet};
use crate::source::unit::SourceUnit;
use clreplay_format::Launch;
use std::collections::HashSet;

/// The noisy text of a unit. `defined` has the functions of the whole program.
pub(crate) fn rewrite(unit: &SourceUnit, defined: &HashSet<String>, launch: &Launch, library: Library) -> String {
    let facts = Facts::of(unit, launch);
    let mut walk = Walk {
        site: Site { unit, facts: &facts, library, temporaries: Vec::new() },
        own_functions: OwnFunctions::of(unit, defined),
        rewrite: Rewrite::default(),
    };
    for body in unit.functions().filter_map(Node::body) {
        walk.visit(body, Surroundings::default());

        let opening = body.extent().start;
        let temporaries = std::mem::take(&mut walk.site.temporaries);
        walk.rewrite.replace(opening..opening + 1, Snippet::new(format!("{{ {}", temporaries.join(" "))));
    }

    walk.own_functions.add_parameter(unit, "uint", SEED, &mut walk.rewrite);
    // The steps leave nothing to contract, and this pragma could not stand behind the temporaries.
    let text = walk.rewrite.apply(&unit.text).replace("#pragma OPENCL FP_CONTRACT", "//");
    walk.site.library.text() + &text
}

struct Walk<'a> {
    site: Site<'a>,
    own_functions: OwnFunctions<'a>,
    rewrite: Rewrite,
}

impl Walk<'_> {
    fn visit(&mut self, node: &Node, around: Surroundings) {
        let lasts = node.kind == Kind::VarDecl && (node.ty.has("__constant") || node.storage_class == "static");
        if lasts || matches!(node.kind, Kind::ConstantExpr | Kind::UnaryExprOrTypeTraitExpr) {
            return;
        }
        // What an assembler statement does is not known.
        self.site.library.traits.has_atomics |= node.kind == Kind::GCCAsmStmt;

        if let Some(arithmetic) = arithmetic::noisy(&mut self.site, node, around) {
            self.rewrite.replace(self.site.unit.span(node), arithmetic.code);
            for (operand, around) in arithmetic.operands {
                self.visit(operand, around);
            }
            return;
        }

        if let Some((callee, args)) = node.call()
            && !self.own_functions.contains(callee)
            && let Some(code) = calls::noisy(&mut self.site, node, &callee.name, args)
        {
            self.rewrite.replace(self.site.unit.span(node), code);
        }
        let inside = around.inside(node, self.site.facts);
        for child in node.children() {
            self.visit(child, inside);
        }
    }
}

//! One more parameter for every function. OpenCL C 1.2 has no variables that functions could share.

use super::rewrite::{Rewrite, Snippet};
use super::unit::SourceUnit;
use crate::clang::ast::Node;
use std::collections::HashSet;

/// Those of a unit's declarations that are of the program's own functions. All else that it calls is built in.
pub(crate) struct OwnFunctions<'a> {
    declarations: Vec<&'a Node>,
    ids: HashSet<&'a str>,
}

impl<'a> OwnFunctions<'a> {
    /// `defined` has the functions that any unit of the program defines.
    pub(crate) fn of(unit: &'a SourceUnit, defined: &HashSet<String>) -> Self {
        let all = unit.declarations.iter().flat_map(Node::descendants);
        let declarations: Vec<_> =
            all.filter(|node| unit.is_own_function(node) && defined.contains(&node.name)).collect();
        Self { ids: declarations.iter().map(|node| node.id.as_str()).collect(), declarations }
    }

    pub(crate) fn contains(&self, function: &Node) -> bool {
        self.ids.contains(function.id.as_str())
    }

    /// Adds a last parameter to each, and hands it on in each call. A kernel's other arguments keep their indices.
    pub(crate) fn add_parameter(&self, unit: &SourceUnit, ty: &str, name: &str, rewrite: &mut Rewrite) {
        self.add_parameter_as(unit, |_| format!("{ty} {name}"), name, rewrite);
    }

    /// The same, where `declare` gives each function its own declaration of it.
    pub(crate) fn add_parameter_as(
        &self,
        unit: &SourceUnit,
        declare: impl Fn(&Node) -> String,
        name: &str,
        rewrite: &mut Rewrite,
    ) {
        for function in &self.declarations {
            let list = unit.parameter_list(function);
            let declaration = declare(function);
            if function.params().next().is_none() {
                rewrite.replace(list, Snippet::new(format!("({declaration})")));
            } else {
                rewrite.replace(list.end - 1..list.end, Snippet::new(format!(", {declaration})")));
            }
        }

        for node in unit.functions().flat_map(Node::descendants) {
            if let Some((callee, args)) = node.call()
                && self.contains(callee)
            {
                let end = unit.span(node).end;
                let comma = if args.is_empty() { "" } else { ", " };
                rewrite.replace(end - 1..end, Snippet::new(format!("{comma}{name})")));
            }
        }
    }
}

//! Removes the variables whose values reach nothing.

use super::unreached::declared_by;
use crate::shrink::facts::{Effects, OwnVariables, target};
use crate::shrink::syntax::tree::{Kind, Node};
use std::collections::{HashMap, HashSet};

pub(super) fn remove_unread(file: &mut Node) {
    let effects = Effects::of(file);
    file.visit(&mut |function| {
        if !function.is_definition() {
            return;
        }
        let stores = Stores { effects: &effects, own: effects.variables_of(function) };
        let read = stores.read_in(function.last());
        function.last_mut().splice(&mut |statement| {
            let name = stores.only_sets(statement)?;
            if read.contains(name) { None } else { Some(Vec::new()) }
        });
        remove_unnamed(function, &stores);
    });
}

/// Removes the declarations that the rest of their block does not name, whatever other blocks do with that name.
fn remove_unnamed(function: &mut Node, stores: &Stores) {
    function.visit(&mut |parent| {
        // What a conditional declares lasts beyond it.
        let has_scopes = parent.kind != Kind::Conditional;
        for block in parent.children.iter_mut().filter(|child| has_scopes && child.kind == Kind::Block) {
            let named: HashSet<_> = block.mentions().map(String::from).collect();
            let is_unnamed = |statement: &Node| stores.only_sets(statement).is_some_and(|name| !named.contains(name));
            block.children.retain(|statement| statement.kind != Kind::Declaration || !is_unnamed(statement));
        }
    });
}

struct Stores<'a> {
    effects: &'a Effects,
    own: OwnVariables,
}

impl Stores<'_> {
    /// The variable that a statement declares or stores into, if that is all that it does.
    fn only_sets<'n>(&self, statement: &'n Node) -> Option<&'n str> {
        let (name, operands) = match statement.kind {
            Kind::Declaration if declared_by(statement).len() == 1 => (declared_by(statement)[0], statement),
            Kind::Evaluation => (self.own.holding(target(statement.last())?)?, statement.last()),
            _ => return None,
        };
        if operands.children.iter().any(|operand| self.effects.are_in(operand)) { None } else { Some(name) }
    }

    /// The names whose values reach anything but such statements.
    fn read_in(&self, body: &Node) -> HashSet<String> {
        let mut sources: HashMap<&str, Vec<&str>> = HashMap::new();
        let mut pending = Vec::new();
        let mut nodes = vec![body];
        while let Some(node) = nodes.pop() {
            if node.kind == Kind::Declaration {
                // The fields of a struct that it defines are no variables.
                pending.extend(node.ty().declarations().map(|field| field.text.as_str()));
            }
            if let Some(name) = self.only_sets(node) {
                sources.entry(name).or_default().extend(node.mentions());
            } else if matches!(node.kind, Kind::Name | Kind::Word | Kind::Call) {
                pending.extend(node.mentions());
            } else {
                nodes.extend(&node.children);
            }
        }

        let mut read = HashSet::new();
        while let Some(name) = pending.pop() {
            read.insert(name.to_owned());
            pending.extend(sources.remove(name).unwrap_or_default());
        }
        read
    }
}

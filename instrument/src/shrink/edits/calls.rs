//! Putting a function's body in place of its call.

use super::change::Change;
use crate::shrink::facts::{Effects, count, definition, may_change, substitute};
use crate::shrink::syntax::tree::{Id, Kind, Node};
use std::collections::{HashMap, HashSet};

/// The only call of each function, and every call of one that just returns a short value. Callees come first.
pub(super) fn list(file: &Node) -> Vec<Change> {
    const SHORT: usize = 12;
    let uses = count(file.mentions());
    let is_worth_it = |call: &&Node| {
        let Some(callee) = definition(file, &call.text) else { return false };
        uses[&call.text] == 1 || callee.last().descendants().count() <= SHORT
    };
    let calls = file.descendants().filter(|node| node.kind == Kind::Call).filter(is_worth_it);
    calls.map(|call| Change::InlineCall(call.id)).collect()
}

pub(super) fn inline(file: &mut Node, id: Id) -> Option<()> {
    let call = file.find(id).filter(|node| node.kind == Kind::Call)?;
    let mut statements = body_for(call, definition(file, &call.text)?, &Effects::of(file))?;
    let result = statements.pop_if(|last| last.is(Kind::Jump, "return")).map(|jump| jump.last().clone());
    let result = result.unwrap_or_default();
    if statements
        .iter()
        .flat_map(Node::descendants)
        .any(|node| node.is(Kind::Jump, "return") || node.kind == Kind::Label)
    {
        return None;
    }
    if statements.is_empty() && !result.is_empty() {
        *file.find_mut(id)? = result;
        return Some(());
    }

    let mut statement = statement_with(file, id)?.clone();
    let brought_in: HashSet<_> =
        statements.iter().filter(|one| one.kind == Kind::Declaration).map(|one| one.text.clone()).collect();
    *statement.find_mut(id)? = Node::default();
    // What a declaration declares must stay in its block, so it cannot get braces.
    let is_declaration = statement.kind == Kind::Declaration;
    let neighbours = if is_declaration { file.parent_of(statement.id)? } else { &statement };
    if neighbours.names().any(|name| brought_in.contains(name)) {
        return None;
    }

    let own_id = statement.id;
    let mut statement = file.find(own_id)?.clone();
    *statement.find_mut(id)? = result;
    statements.push(statement);
    statements.retain(|one| one.kind != Kind::Evaluation || !one.last().is_empty());
    if !is_declaration {
        statements = vec![Node::of(Kind::Block, statements)];
    }
    file.splice(&mut |node| if node.id == own_id { Some(statements.clone()) } else { None });
    Some(())
}

/// The statement of a block that a call is in, if that evaluates it once.
fn statement_with(file: &Node, call: Id) -> Option<&Node> {
    let mut node = file.find(call)?;
    loop {
        let parent = file.parent_of(node.id).filter(|parent| !parent.is_loop() && parent.id != file.id)?;
        if parent.kind == Kind::Block {
            return Some(node);
        }
        node = parent;
    }
}

/// The callee's statements, with an argument in place of each parameter, or else after a declaration of it.
fn body_for(call: &Node, callee: &Node, effects: &Effects) -> Option<Vec<Node>> {
    let body = callee.last();
    let uses = count(body.mentions());
    let locals: HashSet<_> = body.declarations().map(|local| local.text.as_str()).collect();
    let is_parameter = |name: &str| callee.parameters().iter().any(|parameter| parameter.text == name);

    let mut declarations = Vec::new();
    let mut values = HashMap::new();
    for (parameter, argument) in callee.parameters().iter().zip(&call.children) {
        if parameter.kind != Kind::Declaration || argument.mentions().any(|name| locals.contains(name)) {
            return None;
        }
        let is_short = argument.children.is_empty() || uses.get(&parameter.text).is_none_or(|&uses| uses == 1);
        let can_be_declared = parameter.lengths().is_empty() && !argument.mentions().any(is_parameter);
        let can_stand_in = !effects.are_in(argument) && !may_change(body, &parameter.text);

        if can_stand_in && (is_short || !can_be_declared) {
            values.insert(parameter.text.clone(), argument.clone());
        } else if can_be_declared {
            let mut declaration = parameter.copy();
            *declaration.last_mut() = argument.copy();
            declarations.push(declaration);
        } else if argument.kind == Kind::Name {
            // The caller's variable then changes too, which it mostly does anyway, by the result.
            values.insert(parameter.text.clone(), argument.clone());
        } else {
            return None;
        }
    }

    let mut statements = body.copy().children;
    substitute(&mut statements, &values);
    Some([declarations, statements].concat())
}

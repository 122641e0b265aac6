//! Making do with fewer and plainer declarations.

use super::change::Change;
use crate::shrink::facts::{Effects, count, items, may_change, substitute};
use crate::shrink::syntax::tree::{Id, Kind, Node};
use crate::shrink::syntax::{ATTRIBUTE, without_underscores};
use std::collections::{HashMap, HashSet};

/// A program is as well defined without these. It may not be without `volatile`.
const DISPENSABLE: [&str; 4] = ["const", "restrict", "inline", "register"];

/// The variables that may give way to their values, and the arrays that may give way to their first elements.
pub(super) fn variables(file: &Node) -> Vec<Change> {
    let effects = Effects::of(file);
    let bodies = items(file).into_iter().filter(|item| item.is_definition()).map(Node::last);

    let mut changes = Vec::new();
    for block in bodies.flat_map(Node::descendants).filter(|node| node.kind == Kind::Block) {
        let uses = count(block.mentions());
        for variable in block.children.iter().filter(|node| node.kind == Kind::Declaration) {
            let name = &variable.text;
            let Some(&uses) = uses.get(name) else { continue };
            let value = variable.last();

            let is_short = uses == 1 || value.children.is_empty();
            let is_one_value = variable.lengths().is_empty() && !matches!(value.kind, Kind::Empty | Kind::Braces);
            if is_short && is_one_value && can_give_way(variable, &block.children) && !effects.are_in(value) {
                changes.push(Change::InlineVariable(variable.id));
            }
            let first_elements = || block.descendants().filter(|node| is_first_element(node, name)).count();
            if !variable.lengths().is_empty() && first_elements() == uses {
                changes.push(Change::FirstElement(variable.id));
            }
        }
    }
    changes
}

/// Another variable can take its stores too, and no other value can.
fn can_give_way(variable: &Node, scope: &[Node]) -> bool {
    variable.last().kind == Kind::Name || !scope.iter().any(|statement| may_change(statement, &variable.text))
}

fn is_first_element(node: &Node, array: &str) -> bool {
    node.kind == Kind::Index && node.children[0].is(Kind::Name, array) && node.last().as_integer() == Some(0)
}

/// A declaration, and the statements after it in its block.
fn with_its_scope(file: &mut Node, declaration: Id) -> Option<(&mut Node, &mut [Node])> {
    let block = file.parent_of(declaration).filter(|parent| parent.kind == Kind::Block)?.id;
    let statements = &mut file.find_mut(block)?.children;
    let index =
        statements.iter().position(|statement| statement.id == declaration && statement.kind == Kind::Declaration)?;
    statements[index..].split_first_mut()
}

pub(super) fn inline_variable(file: &mut Node, id: Id) -> Option<()> {
    let (variable, scope) = with_its_scope(file, id).filter(|(variable, scope)| can_give_way(variable, scope))?;
    substitute(scope, &HashMap::from([(variable.text.clone(), variable.last().clone())]));
    Some(())
}

pub(super) fn keep_first_element(file: &mut Node, id: Id) -> Option<()> {
    let (array, scope) = with_its_scope(file, id).filter(|(array, _)| !array.lengths().is_empty())?;
    array.children[1].children.remove(0);
    if array.last().kind == Kind::Braces && (array.lengths().is_empty() || !array.last().children.is_empty()) {
        *array.last_mut() = array.last().children.first().cloned().unwrap_or(Node::integer(0));
    }
    for statement in scope {
        statement.visit(&mut |node| {
            if is_first_element(node, &array.text) {
                *node = node.children.swap_remove(0);
            }
        });
    }
    Some(())
}

/// The typedefs that are only another name, and that have one meaning.
pub(super) fn typedefs(file: &Node) -> Vec<Change> {
    let meanings = count(file.declarations().map(|declaration| declaration.text.as_str()));
    let is_a_name = |typedef: &&Node| {
        let is_words = typedef.ty().children.iter().all(|word| word.kind == Kind::Word && word.text != "*");
        let has_no_more = typedef.lengths().is_empty() && typedef.children[2].children.is_empty();
        typedef.type_has("typedef") && is_words && has_no_more && meanings[&typedef.text] == 1
    };
    file.declarations().filter(is_a_name).map(|typedef| Change::InlineTypedef(typedef.id)).collect()
}

pub(super) fn inline_typedef(file: &mut Node, id: Id) -> Option<()> {
    let typedef = file.find(id).filter(|node| node.kind == Kind::Declaration)?.clone();
    let words = || typedef.ty().children.iter().filter(|word| word.text != "typedef").map(Node::copy);
    file.splice(&mut |node| {
        if node.id == id {
            return Some(Vec::new());
        }
        if node.is(Kind::Word, &typedef.text) { Some(words().collect()) } else { None }
    });
    Some(())
}

/// The qualifiers that a program can do without.
pub(super) fn qualifiers(file: &Node) -> Vec<Change> {
    let words = file.descendants().filter(|node| node.kind == Kind::Word);
    let dispensable = words.filter(|word| DISPENSABLE.contains(&without_underscores(&word.text)));
    dispensable.map(|word| Change::Remove(word.id)).collect()
}

/// The attributes, and the fields that are never named.
pub(super) fn trimmings(file: &Node) -> Vec<Change> {
    let members = file.descendants().filter(|node| node.kind == Kind::Member);
    let mut named: HashSet<_> = members.map(|member| member.text.trim_start_matches(['.', '-', '>'])).collect();
    named.extend(file.mentions());

    let mut changes = Vec::new();
    for node in file.descendants() {
        if node.kind == Kind::Words && node.children.first().is_some_and(|first| first.text.starts_with(ATTRIBUTE)) {
            changes.push(Change::Remove(node.id));
        }
        if node.kind == Kind::Fields {
            let unnamed = node.children.iter().filter(|field| !named.contains(field.text.as_str()));
            changes.extend(unnamed.map(|field| Change::Remove(field.id)));
        }
    }
    changes
}

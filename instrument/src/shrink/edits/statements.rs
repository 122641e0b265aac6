//! Removing statements, and keeping only a part of one.

use super::change::Change;
use super::weights::Weights;
use crate::shrink::chores::declared_by;
use crate::shrink::syntax::tree::{Id, Kind, Node};
use std::collections::HashSet;
use std::ops::RangeInclusive;

/// Fewer statements than this are only tried one by one.
const LEAST_TOGETHER: usize = 3;

/// Each removal and each choice of one branch, with what it would save.
pub(super) fn list(file: &Node, kernels: &[String]) -> Vec<(usize, Change)> {
    let weights = Weights::of(file);
    let needed = needed_names(file, kernels);

    let mut changes = Vec::new();
    add_removals(file, &needed, &weights, &mut changes);
    for node in file.descendants() {
        let blocks = || node.children.iter().filter(|child| child.kind == Kind::Block && !child.children.is_empty());
        // Without its only statement, a loop or a branch goes as well.
        let is_wrapper =
            (node.is_loop() || node.kind == Kind::If) && blocks().map(|block| block.children.len()).sum::<usize>() == 1;
        for block in blocks().filter(|_| !is_wrapper) {
            add_removals(block, &needed, &weights, &mut changes);
        }
        for branch in blocks().filter(|_| matches!(node.kind, Kind::If | Kind::Conditional)) {
            changes.push((weights.get(node) - weights.get(branch), Change::Keep { whole: node.id, part: branch.id }));
        }
    }
    changes
}

fn needed_names<'a>(file: &'a Node, kernels: &'a [String]) -> HashSet<&'a str> {
    file.mentions().chain(kernels.iter().map(String::as_str)).collect()
}

/// The statements of a block whose removal need not break the build.
fn removable<'a>(block: &'a Node, needed: &HashSet<&str>) -> Vec<&'a Node> {
    let is_needed = |statement: &Node| match statement.kind {
        Kind::Jump => !statement.last().is_empty() && statement.text == "return",
        Kind::Label => needed.contains(statement.text.as_str()),
        _ => declared_by(statement).iter().any(|name| needed.contains(name)),
    };
    block.children.iter().filter(|statement| !is_needed(statement)).collect()
}

fn add_removals(block: &Node, needed: &HashSet<&str>, weights: &Weights, changes: &mut Vec<(usize, Change)>) {
    let statements = removable(block, needed);
    changes.extend(statements.iter().map(|statement| (weights.get(statement), Change::Remove(statement.id))));

    // Stretches of ids that share their upper bits stay the same stretches when a statement has gone.
    for bits in 1..Id::BITS {
        for stretch in statements.chunk_by(|one, other| one.id >> bits == other.id >> bits) {
            let [first, last] = [stretch[0], stretch[stretch.len() - 1]].map(|statement| statement.id);
            let is_new = first >> (bits - 1) != last >> (bits - 1);
            if is_new && (LEAST_TOGETHER..statements.len()).contains(&stretch.len()) {
                let lower_bits = (1 << bits) - 1;
                let weight = stretch.iter().map(|statement| weights.get(statement)).sum();
                changes.push((
                    weight,
                    Change::RemoveSeveral { block: block.id, ids: first & !lower_bits..=first | lower_bits },
                ));
            }
        }
    }
}

pub(super) fn remove_several(file: &mut Node, block: Id, ids: &RangeInclusive<Id>, kernels: &[String]) -> Option<()> {
    let statements = removable(file.find(block).filter(|node| node.kind == Kind::Block)?, &needed_names(file, kernels));
    let doomed: HashSet<_> = statements.iter().map(|statement| statement.id).filter(|id| ids.contains(id)).collect();
    file.find_mut(block)?.children.retain(|statement| !doomed.contains(&statement.id));
    Some(())
}

pub(super) fn remove(file: &mut Node, id: Id) -> Option<()> {
    let parent =
        file.parent_of(id).filter(|parent| matches!(parent.kind, Kind::Block | Kind::Fields | Kind::Words))?.id;
    file.find_mut(parent)?.children.retain(|child| child.id != id);
    Some(())
}

pub(super) fn keep(file: &mut Node, whole: Id, part: Id) -> Option<()> {
    let node = file.find_mut(whole)?;
    let is_branching = matches!(node.kind, Kind::If | Kind::Conditional);
    let fits = |kept: &&Node| {
        if is_branching { kept.kind == Kind::Block } else { node.is_expression() && kept.is_expression() }
    };
    let kept = node.find(part).filter(fits)?.clone();
    if node.kind == Kind::Conditional {
        file.splice(&mut |node| if node.id == whole { Some(kept.children.clone()) } else { None });
    } else {
        *node = kept;
    }
    Some(())
}

/// The loops that no `break` or `continue` leaves.
pub(super) fn loops(file: &Node) -> Vec<Change> {
    let plain = file.descendants().filter(|node| node.is_loop() && !leaves_a_loop(node.last()));
    plain.map(|node| Change::Once(node.id)).collect()
}

fn leaves_a_loop(statement: &Node) -> bool {
    let is_jump = statement.is(Kind::Jump, "break") || statement.is(Kind::Jump, "continue");
    is_jump || (!statement.is_loop() && statement.children.iter().any(leaves_a_loop))
}

pub(super) fn run_once(file: &mut Node, id: Id) -> Option<()> {
    let node = file.find_mut(id).filter(|node| node.is_loop())?;
    let mut statements = Vec::new();
    if node.kind == Kind::For {
        statements.append(&mut node.children[0].children);
    }
    statements.push(std::mem::take(node.last_mut()));
    *node = Node::of(Kind::Block, statements);
    Some(())
}

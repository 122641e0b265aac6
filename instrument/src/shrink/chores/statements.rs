//! Removes the statements that do nothing, and needless braces.

use super::unreached::declared_by;
use crate::shrink::facts::{Effects, count, target};
use crate::shrink::syntax::tree::{Kind, Node};

pub(super) fn simplify(file: &mut Node) {
    let effects = Effects::of(file);
    file.visit(&mut |node| {
        if node.is_definition() {
            drop_braces(node);
            let body = &mut node.last_mut().children;
            body.pop_if(|last| last.is(Kind::Jump, "return") && last.last().is_empty());
        }
        if node.kind == Kind::Conditional && node.children[0].children.is_empty() {
            negate(node);
        }
    });
    file.splice(&mut |node| {
        let has_one_branch = node.kind == Kind::Conditional && node.children[0] == node.children[1];
        if has_one_branch { Some(node.last().children.clone()) } else { None }
    });
    file.visit_blocks(&mut |statements| {
        statements.retain(|statement| !does_nothing(statement, &effects));
        drop_stray_hints(statements);
        join_first_stores(statements, &effects);
    });
}

/// Swaps the branches of a conditional.
fn negate(conditional: &mut Node) {
    const OPPOSITES: [(&str, &str); 4] =
        [("#ifdef", "#ifndef"), ("#ifndef", "#ifdef"), (" == ", " != "), (" != ", " == ")];
    if let Some((one, other)) = OPPOSITES.into_iter().find(|(one, _)| conditional.text.contains(one)) {
        conditional.text = conditional.text.replacen(one, other, 1);
        conditional.children.swap(0, 1);
    }
}

fn does_nothing(statement: &Node, effects: &Effects) -> bool {
    let has_no_statements =
        || statement.children.iter().all(|part| part.kind != Kind::Block || part.children.is_empty());
    match statement.kind {
        Kind::Evaluation => !effects.are_in(statement),
        Kind::If | Kind::Switch => has_no_statements() && !effects.are_in(statement),
        Kind::For => has_no_statements() && only_counts(statement, effects),
        _ => false,
    }
}

/// Whether the head of a `for` changes only a variable of its own.
fn only_counts(for_loop: &Node, effects: &Effects) -> bool {
    let [start, condition, step, _] = &for_loop.children[..] else { return false };
    let steps_its_own =
        target(step).is_some_and(|counter| start.declarations().any(|own| counter.is(Kind::Name, &own.text)));
    steps_its_own && ![start, condition].into_iter().chain(&step.children).any(|part| effects.are_in(part))
}

/// A hint for a loop is an error before anything else.
fn drop_stray_hints(statements: &mut Vec<Node>) {
    let mut is_before_a_loop = false;
    for index in (0..statements.len()).rev() {
        let statement = &statements[index];
        if statement.kind != Kind::Hint {
            is_before_a_loop = statement.is_loop() || statement.kind == Kind::Raw;
        } else if !is_before_a_loop && (statement.text.contains("unroll") || statement.text.contains("loop")) {
            statements.remove(index);
        }
    }
}

/// Moves a declaration down to the first statement that names it, if that is a plain store.
fn join_first_stores(statements: &mut Vec<Node>, effects: &Effects) {
    for index in (0..statements.len()).rev() {
        if let Some(store) = first_store(&statements[index..], effects) {
            let mut declaration = statements.remove(index);
            let store = &mut statements[index + store - 1];
            *declaration.last_mut() = store.last().last().clone();
            *store = declaration;
        }
    }
}

/// How many statements after a declaration that store comes.
fn first_store(statements: &[Node], effects: &Effects) -> Option<usize> {
    let declaration = statements.first().filter(|first| first.kind == Kind::Declaration)?;
    if declared_by(declaration).len() > 1
        || declaration.type_has("static")
        || declaration.type_has("local")
        || effects.are_in(declaration)
    {
        return None;
    }
    let names_it = |node: &Node| node.mentions().any(|name| name == declaration.text);
    let distance = 1 + statements[1..].iter().position(|later| later.kind == Kind::Label || names_it(later))?;

    let store = Some(&statements[distance]).filter(|one| one.kind == Kind::Evaluation)?.last();
    let is_plain = store.is(Kind::Assignment, "=") && store.children[0].is(Kind::Name, &declaration.text);
    if is_plain && !names_it(store.last()) { Some(distance) } else { None }
}

/// Opens the inner blocks whose names the rest of a function does not have.
fn drop_braces(function: &mut Node) {
    let everywhere = count(function.names());
    let can_open = |block: &Node| {
        let inside = count(block.names());
        let is_its_own = |one: &Node| match one.kind {
            Kind::Declaration => inside.get(&one.text) == everywhere.get(&one.text),
            Kind::Conditional => one.declarations().next().is_none(),
            _ => one.kind != Kind::Raw,
        };
        block.children.iter().all(is_its_own)
    };

    function.visit_blocks(&mut |statements| {
        let mut opened = Vec::new();
        for statement in statements.drain(..) {
            if statement.kind == Kind::Block && can_open(&statement) {
                opened.extend(statement.children);
            } else {
                opened.push(statement);
            }
        }
        *statements = opened;
    });
}

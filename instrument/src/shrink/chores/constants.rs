//! Works out what is known of values of the type `int`.

use crate::shrink::facts::{may_change, substitute};
use crate::shrink::syntax::tree::{Kind, Node};
use std::collections::HashMap;

pub(super) fn work_out(file: &mut Node) {
    file.visit(&mut |node| {
        if node.is_definition() {
            node.visit_blocks(&mut |statements| propagate(statements));
        }
    });
    file.visit(&mut |node| {
        if let Some(simpler) = folded(node) {
            *node = simpler;
        }
    });
}

/// Puts the value of each `int` that never changes in its place.
fn propagate(statements: &mut [Node]) {
    for index in 0..statements.len() {
        let (declaration, later) = statements[index..].split_first_mut().expect("the index is within it");
        if declaration.kind != Kind::Declaration || declaration.last().as_integer().is_none() {
            continue;
        }
        let is_int = declaration.ty().mentions().all(|word| matches!(word, "const" | "int"));
        if is_int && !later.iter().any(|statement| may_change(statement, &declaration.text)) {
            substitute(later, &HashMap::from([(declaration.text.clone(), declaration.last().clone())]));
        }
    }
}

fn folded(node: &Node) -> Option<Node> {
    let first = node.children.first()?.as_integer();
    match node.kind {
        Kind::Binary => folded_operation(node, first, node.last().as_integer()),
        Kind::Prefix if node.text == "!" => Some(Node::integer(i64::from(first? == 0))),
        // A choice has the type that both its arms convert to.
        Kind::Choice if node.children[1..].iter().all(|arm| arm.as_integer().is_some()) => branch(node, first?),
        Kind::If if !has_labels(node) => branch(node, first?),
        Kind::Do if first == Some(0) && node.descendants().all(|inner| inner.kind != Kind::Jump) => {
            Some(node.last().clone())
        }
        _ => None,
    }
}

fn branch(node: &Node, condition: i32) -> Option<Node> {
    node.children.get(if condition == 0 { 2 } else { 1 }).cloned()
}

fn has_labels(statement: &Node) -> bool {
    statement.descendants().any(|node| node.kind == Kind::Label)
}

fn folded_operation(operation: &Node, left: Option<i32>, right: Option<i32>) -> Option<Node> {
    let operator = operation.text.as_str();
    match (left, operator, right) {
        (Some(left), _, Some(right)) => calculate(left, operator, right).map(|value| Node::integer(value.into())),
        (_, "+" | "-", Some(0)) | (_, "*" | "/", Some(1)) => Some(operation.children[0].clone()),
        (Some(0), "+", _) | (Some(1), "*", _) => Some(operation.last().clone()),
        _ => None,
    }
}

/// None if the result is undefined, or has no literal.
fn calculate(left: i32, operator: &str, right: i32) -> Option<i32> {
    let value = match operator {
        "+" => left.checked_add(right)?,
        "-" => left.checked_sub(right)?,
        "*" => left.checked_mul(right)?,
        "/" => left.checked_div(right)?,
        "%" => left.checked_rem(right)?,
        "==" => (left == right).into(),
        "!=" => (left != right).into(),
        "<" => (left < right).into(),
        "<=" => (left <= right).into(),
        ">" => (left > right).into(),
        ">=" => (left >= right).into(),
        "&&" => (left != 0 && right != 0).into(),
        "||" => (left != 0 || right != 0).into(),
        _ => return None,
    };
    if value == i32::MIN { None } else { Some(value) }
}

//! Finds the functions that end without returning the value that their caller uses.

use super::scope::{STATE, Scope};
use super::site::Subject;
use crate::clang::ast::{Kind, Node};
use crate::source::rewrite::Snippet;

/// Makes a function report it if it reaches its end, and return zeros.
pub(super) fn watch_end(scope: &mut Scope, function: &Node, body: &Node) {
    let ends_with_a_return = body.inner.last().is_some_and(|last| last.kind == Kind::ReturnStmt);
    if ends_with_a_return || !is_value_used(scope, function) {
        return;
    }
    let site = scope.site(function, Subject::End { function: function.name.clone() });
    let args: Vec<_> = function.params().map(|param| param.name.as_str()).chain([STATE]).collect();
    let call = format!("{}({})", function.name, args.join(", "));

    let end = body.extent().end;
    let code = format!(
        "clreplay_report({site}, CLREPLAY_NO_OBJECT, 0, 0, 0, {STATE}); __typeof__({call}) clreplay_none; \
         clreplay_fill_private((__private char *)&clreplay_none, sizeof clreplay_none, 0); return clreplay_none; }}"
    );
    scope.rewrite.replace(end - 1..end, Snippet::new(code));
}

fn is_value_used(scope: &Scope, function: &Node) -> bool {
    if function.ty.plain().starts_with("void (") {
        return false;
    }
    let gives_its_value =
        |node: &Node| node.call().is_some_and(|(callee, _)| callee.name == function.name) && node.ty.plain() != "void";
    let mut nodes = scope.unit.functions().flat_map(Node::descendants);
    nodes.any(|node| operands(node).iter().any(gives_its_value))
}

/// The children of a node that are evaluated for their values.
fn operands(node: &Node) -> &[Node] {
    let is_an_expression_or_a_variable = !matches!(node.ty.plain(), "" | "void") || node.kind == Kind::CallExpr;
    match node.kind {
        Kind::IfStmt | Kind::WhileStmt | Kind::SwitchStmt => &node.inner[..1],
        Kind::ReturnStmt => &node.inner,
        _ if node.opcode == "," => &[],
        _ if is_an_expression_or_a_variable => &node.inner,
        _ => &[],
    }
}

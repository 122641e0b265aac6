//! Finds a work-item that stores to one byte of an argument.

use super::log::{self, ADDRESS, OFFSET};
use crate::clang::ast::{Kind, Node};
use crate::editing::{Editor, LOG, is_atomic};
use crate::source::rewrite::Snippet;

/// Has a kernel work out the address of the watched byte. All work-items store the same.
pub(super) fn tell_address(editor: &mut Editor, kernel: &str, param: usize) {
    if let Some(function) = editor.unit.functions().find(|function| function.name == kernel)
        && let Some(param) = function.params().nth(param)
        && param.ty.plain().contains('*')
        && !param.name.is_empty()
        && let Some(body) = function.body()
    {
        let opening = body.extent().start;
        let code = format!("{{ {LOG}[{ADDRESS}] = (size_t){} + {LOG}[{OFFSET}];", param.name);
        editor.rewrite.replace(opening..opening + 1, Snippet::new(code));
    }
}

/// Has a node report where it stores, if it may be to global memory.
pub(super) fn watch(editor: &mut Editor, node: &Node) {
    if node.changes_its_operand() {
        watch_lvalue(editor, whole_vector(&node.inner[0]));
    } else if let Some((callee, args)) = node.call()
        && !editor.own_functions.contains(callee)
    {
        watch_call(editor, &callee.name, args);
    }
}

/// A lane has no address.
fn whole_vector(lvalue: &Node) -> &Node {
    let inner = lvalue.without_parentheses();
    let selects = matches!(inner.kind, Kind::ExtVectorElementExpr | Kind::ArraySubscriptExpr);
    match inner.inner.first() {
        Some(vector) if selects && vector.ty.numeric().is_some() => whole_vector(vector),
        _ => lvalue,
    }
}

fn may_be_global(node: &Node) -> bool {
    node.ty.has("__global") || node.ty.has("__generic")
}

fn watch_lvalue(editor: &mut Editor, lvalue: &Node) {
    if !may_be_global(lvalue) || matches!(lvalue.bare().kind, Kind::DeclRefExpr | Kind::ExtVectorElementExpr) {
        return;
    }
    let watch = editor.helpers.define(log::watching());
    let span = editor.unit.span(lvalue);
    let pattern = format!("(*(__typeof__(&({{}}))){watch}((size_t)&({{}}), sizeof({{}}), {LOG}))");
    editor.rewrite.replace(span.clone(), Snippet::fill(&pattern, vec![Snippet::old(span); 3]));
}

fn watch_call(editor: &mut Editor, function: &str, args: &[Node]) {
    let old = |node| Snippet::old(editor.unit.span(node));
    let (pointer, start, size) = match args {
        [pointer, ..] if is_atomic(function) && pointer.ty.plain().contains('*') => (pointer, Snippet::new(0), 4),
        [data, offset, pointer] if function.starts_with("vstore") => {
            let Some(ty) = data.ty.numeric() else { return };
            let lanes = if function.starts_with("vstorea_half3") { 4 } else { ty.lanes };
            let size = lanes * if function.contains("_half") { 2 } else { ty.scalar.size() };
            (pointer, Snippet::fill(&format!("({{}}) * (size_t){size}"), [old(offset)]), size)
        }
        _ => return,
    };
    // Some of them are evaluated twice.
    if !may_be_global(pointer) || args.iter().flat_map(Node::descendants).any(Node::changes_its_operand) {
        return;
    }

    let watch = editor.helpers.define(log::watching());
    let pattern = format!("({watch}((size_t)({{}}) + {{}}, {size}, {LOG}), {{}})");
    editor.rewrite.replace(editor.unit.span(pointer), Snippet::fill(&pattern, [old(pointer), start, old(pointer)]));
}

//! The functions that a kernel calls, directly or not. A parsed program may have more: those of earlier launches, and
//! those whose name a variable happens to have.

use crate::clang::ast::{Kind, Node};
use crate::source::unit::SourceUnit;

/// For each unit, its functions that the kernel reaches, in their order.
pub(super) fn reached_functions<'a>(units: &[&'a SourceUnit], kernel: &str) -> Vec<Vec<&'a Node>> {
    let all: Vec<&Node> = units.iter().flat_map(|unit| unit.functions()).collect();
    let mut pending: Vec<&Node> = all.iter().copied().filter(|function| function.name == kernel).collect();

    let mut reached: Vec<&Node> = Vec::new();
    while let Some(function) = pending.pop() {
        if is_among(function, &reached) {
            continue;
        }
        reached.push(function);

        let mentions = function.descendants().filter_map(|node| node.referenced_decl.as_deref());
        for callee in mentions.filter(|declaration| declaration.kind == Kind::FunctionDecl) {
            pending.extend(definitions(callee, &all));
        }
    }
    units.iter().map(|unit| unit.functions().filter(|function| is_among(function, &reached)).collect()).collect()
}

fn is_among(function: &Node, functions: &[&Node]) -> bool {
    functions.iter().any(|other| std::ptr::eq(*other, function))
}

/// The overload that a declaration stands for. Another unit may spell the type otherwise, and then it is any.
fn definitions<'a>(declaration: &Node, all: &[&'a Node]) -> Vec<&'a Node> {
    let namesakes = all.iter().copied().filter(|function| function.name == declaration.name);
    let (exact, others): (Vec<_>, Vec<_>) =
        namesakes.partition(|function| function.ty.plain() == declaration.ty.plain());
    if exact.is_empty() { others } else { exact }
}

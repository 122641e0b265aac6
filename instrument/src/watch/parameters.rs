//! Hands the log to each kernel, and the work-item's state on to every other function.

use super::fills::BARRIER;
use super::lvalue::space_of;
use super::scope::{STATE, Scope};
use super::site::Space;
use crate::clang::ast::{Kind, Node};
use crate::error::{Error, Result};
use crate::source::rewrite::Snippet;
use std::collections::BTreeSet;

const LOG: &str = "clreplay_given";

/// `kernels` are those that are launched. Any other is only called, and becomes a plain function.
pub(super) fn add_parameters(scope: &mut Scope, kernels: &[&str]) -> Result<()> {
    let is_launched = |function: &Node| kernels.contains(&function.name.as_str());
    let declare = |function: &Node| {
        if is_launched(function) { format!("__global clreplay_log *{LOG}") } else { "CLREPLAY_STATE".into() }
    };
    scope.own_functions.add_parameter_as(scope.unit, declare, STATE, &mut scope.rewrite);

    let mut attributes = BTreeSet::new();
    for function in scope.unit.declarations.iter().filter(|node| scope.own_functions.contains(node)) {
        if function.descendants().filter_map(Node::call).any(|(callee, _)| is_launched(callee)) {
            return Err(Error::Unsupported("a kernel that is both launched and called"));
        }
        if is_launched(function) {
            continue;
        }
        if function.descendants().any(|node| node.kind == Kind::VarDecl && space_of(node) == Some(Space::Local)) {
            return Err(Error::Unsupported("a call of a kernel that has local variables"));
        }
        let own = function.children().filter(|child| child.kind == Kind::KernelAttr);
        attributes.extend(own.map(|attribute| (attribute.extent().start, attribute.extent().end)));
    }
    for (start, end) in attributes {
        scope.rewrite.replace(start..end, Snippet::default());
    }
    Ok(())
}

/// The statements that a launched kernel starts with.
pub(super) fn prologue(scope: &mut Scope, kernel: &Node, fills: bool) -> String {
    let mut code = format!(
        "clreplay_state clreplay_own = {{ 0 }}; CLREPLAY_STATE = &clreplay_own; clreplay_begin({LOG}, {STATE});"
    );
    let mut has_local_memory = false;
    for param in kernel.params() {
        let Some(object) = scope.program.objects.argument(scope.index, param) else { continue };
        if param.name.is_empty() {
            continue;
        }
        let space = scope.program.objects.all[object].space;
        let pointer = format!("({} char *){}", space.qualifier(), param.name);
        let told = format!("{LOG}->objects[{object}]");
        code += &format!("{}({pointer}, {told}.before, {told}.size, {STATE});", scope.program.library.note(object));

        if fills && space == Space::Local {
            // An earlier launch is told no bounds.
            code += &format!("clreplay_fill_local({pointer}, {told}.before ? 0 : {told}.size, {told}.fill);");
            scope.program.objects.all[object].is_filled = true;
            has_local_memory = true;
        }
    }
    if has_local_memory {
        code += &format!("{BARRIER};");
    }
    code
}

/// Puts code at the start of a function's body, behind any pragma that must come first.
pub(super) fn begin_body_with(scope: &mut Scope, body: &Node, code: &str) {
    let text = &scope.unit.text;
    let mut last = body.extent().start;
    while let Some(pragma) = text[last + 1..].trim_start().strip_prefix('#') {
        last = text.len() - pragma.len() + pragma.find('\n').unwrap_or(0);
    }
    scope.rewrite.replace(last..last + 1, Snippet::new(format!("{} {code}", &text[last..last + 1])));
}

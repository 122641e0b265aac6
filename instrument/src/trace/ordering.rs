//! Shows Oclgrind more of how a kernel orders its work-items.
//!
//! All of a group must reach a barrier through the same calls, and in the same turn of each loop around it. Oclgrind
//! compares only their instructions and flags, so a hash of that way goes into the unused bits of the flags.

use crate::clang::ast::{Kind, Node};
use crate::editing::{Editor, evaluated, with_parameter};
use crate::error::Result;
use crate::parsed::Parsed;
use crate::source::rewrite::Snippet;
use clreplay_format::Program;
use std::collections::BTreeSet;

const BARRIERS: [&str; 2] = ["barrier", "work_group_barrier"];
const SWAPS: [&str; 2] = ["atomic_cmpxchg", "atom_cmpxchg"];
const WAY: &str = "clreplay_way";
/// What a call hands on. Each has a number of its own.
const WAY_OF_A_CALL: &str = "clreplay_way * 8191 + __COUNTER__";
/// Runs the loop that follows once, with a way of its own. As a prefix it needs no end of the statement.
const AROUND_A_LOOP: &str = "for (uint clreplay_outer = clreplay_way, clreplay_way = clreplay_outer * 8191, \
                             clreplay_once = 1; clreplay_once; clreplay_once = 0) ";

/// The program as the device reads it. Its kernels take a `uint` after their own arguments.
pub fn mark_ordering(parsed: &Parsed) -> Result<Program> {
    with_parameter(parsed, &format!("uint {WAY}"), WAY_OF_A_CALL, |editor| {
        for function in editor.unit.functions() {
            make_seeds_atomic(editor, function);
        }
        for (node, _) in evaluated(editor.unit) {
            mark_flags(editor, node);
            count_turns(editor, node);
        }
    })
}

fn mark_flags(editor: &mut Editor, node: &Node) {
    let Some((callee, [flags, ..])) = node.call() else { return };
    if BARRIERS.contains(&callee.name.as_str()) && !editor.own_functions.contains(callee) {
        let span = editor.unit.span(flags);
        editor.rewrite.replace(span.clone(), Snippet::fill(&format!("({{}}) | {WAY} << 8"), [Snippet::old(span)]));
    }
}

fn count_turns(editor: &mut Editor, node: &Node) {
    let condition = match (node.kind, &node.inner[..]) {
        (Kind::ForStmt, [_, _, condition, ..]) | (Kind::WhileStmt, [condition, _]) => condition,
        (Kind::DoStmt, [_, condition]) => condition,
        _ => return,
    };
    let mut callees = node.descendants().filter_map(Node::call).map(|(callee, _)| callee);
    let may_wait =
        callees.any(|callee| BARRIERS.contains(&callee.name.as_str()) || editor.own_functions.contains(callee));
    if !may_wait || condition.extent().is_empty() {
        return;
    }

    let start = node.extent().start;
    let first_letter = &editor.unit.text[start..start + 1];
    editor.rewrite.replace(start..start + 1, Snippet::new(format!("{AROUND_A_LOOP}{first_letter}")));
    let span = editor.unit.span(condition);
    editor.rewrite.replace(span.clone(), Snippet::fill(&format!("({WAY}++, ({{}}))"), [Snippet::old(span)]));
}

/// A loop around a compare-and-swap starts from a plain load, as in an atomic addition of floats. That is no race, as a
/// stale value only makes the swap fail. Such a load becomes a swap that changes nothing.
fn make_seeds_atomic(editor: &mut Editor, function: &Node) {
    let mut swaps = Vec::new();
    for node in function.descendants() {
        if let Some((callee, [pointer, ..])) = node.call()
            && SWAPS.contains(&callee.name.as_str())
        {
            swaps.push((node, callee, pointer));
        }
    }

    for load in function.descendants().filter(|node| node.cast_kind == "LValueToRValue") {
        let (place, Some(ty)) = (&load.inner[0], load.ty.numeric()) else { continue };
        let Some(space) = ["__global", "__local"].into_iter().find(|space| place.ty.has(space)) else { continue };
        let is_seeded = |(swap, _, pointer): &&(&Node, &Node, &Node)| {
            let fits = ty.lanes == 1 && swap.ty.numeric().is_some_and(|own| own.scalar.size() == ty.scalar.size());
            fits && load.extent().start < swap.extent().end && names_in(place) == names_in(pointer)
        };
        let Some((_, callee, _)) = swaps.iter().find(is_seeded) else { continue };

        let bits = if ty.scalar.size() == 8 { "ulong" } else { "uint" };
        let swap = format!("{}((volatile {space} {bits} *)&({{}}), 0xdeadbeefu, 0xdeadbeefu)", callee.name);
        let span = editor.unit.span(place);
        editor.rewrite.replace(span.clone(), Snippet::fill(&format!("as_{ty}({swap})"), [Snippet::old(span)]));
    }
}

fn names_in(expression: &Node) -> BTreeSet<&str> {
    expression.descendants().filter_map(|node| Some(node.referenced_decl.as_ref()?.id.as_str())).collect()
}

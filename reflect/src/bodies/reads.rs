//! Which of a kernel's pointers it never reads through.

use super::brackets::{closing, scan_left, text, text_before};
use super::functions::{Function, functions, program_tokens};
use crate::token::Token;
use clreplay_format::Dispatch;

/// How many calls deep a pointer is followed.
const DEEPEST_CALL: usize = 4;

/// The indices of the parameters that the dispatch's kernel at most stores through, so that what they point to cannot
/// bear on its results. It knows only the plain forms of a store, and nothing without a source.
pub fn unread_params(dispatch: &Dispatch) -> Vec<usize> {
    let tokens = program_tokens(dispatch);
    let functions = functions(&tokens);
    let params = 0..dispatch.launch.args.len();
    params.filter(|&index| is_unread(&functions, &dispatch.launch.kernel, index, DEEPEST_CALL)).collect()
}

/// Whether there is a function of this name, and no overload of it reads through a parameter.
fn is_unread(functions: &[Function], name: &str, index: usize, depth: usize) -> bool {
    let mut overloads = functions.iter().filter(|function| function.name == name).peekable();
    if overloads.peek().is_none() {
        return false;
    }

    overloads.all(|function| {
        let Some(pointer) = function.param_name(index) else { return false };
        let body = function.body;
        let mut mentions = (0..body.len()).filter(|&at| body[at].is(pointer));
        mentions.all(|at| is_assigned_through(body, at) || is_handed_to_a_store(functions, body, at, depth))
    })
}

/// Whether the pointer at `at` stands in `p[i] =`, `p[i].x =`, `p->x =` or `*p =`.
fn is_assigned_through(body: &[Token], at: usize) -> bool {
    let starts_a_statement = |at| matches!(text_before(body, at), ";" | "{" | "}" | ")" | "else" | ":");
    if text_before(body, at) == "*" {
        return starts_a_statement(at - 1) && text(body, at + 1) == "=";
    }

    let mut next = match text(body, at + 1) {
        "[" => closing(body, at + 1) + 1,
        "->" => at + 3,
        _ => return false,
    };
    while text(body, next) == "." {
        next += 2;
    }
    text(body, next) == "="
}

/// Whether the pointer at `at` starts an argument of a function that at most stores through it.
fn is_handed_to_a_store(functions: &[Function], body: &[Token], at: usize, depth: usize) -> bool {
    if !matches!(text_before(body, at), "(" | ",") || !matches!(text(body, at + 1), ")" | "," | "+") {
        return false;
    }

    let mut index = 0;
    let mut start = at;
    while text_before(body, start) == "," {
        index += 1;
        start = scan_left(body, start - 1, |text| text == ",");
    }
    if text_before(body, start) != "(" {
        return false;
    }

    let callee = text_before(body, start - 1);
    if callee.starts_with("vstore") {
        return index == 2;
    }
    if callee.starts_with("write_image") || callee.starts_with("get_image_") {
        return index == 0;
    }
    depth > 0 && is_unread(functions, callee, index, depth - 1)
}

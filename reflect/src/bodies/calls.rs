//! Which functions a kernel can reach.

use super::brackets::text;
use super::functions::{functions, program_tokens};
use clreplay_format::Dispatch;
use std::collections::HashSet;

/// Whether the dispatch's kernel calls the function of this name, itself or through others. None if there is no source
/// to tell.
pub fn calls(dispatch: &Dispatch, callee: &str) -> Option<bool> {
    calls_any(dispatch, |name| name == callee)
}

/// Like [`calls`], for any function whose name is wanted.
pub fn calls_any(dispatch: &Dispatch, is_wanted: impl Fn(&str) -> bool) -> Option<bool> {
    let tokens = program_tokens(dispatch);
    let functions = functions(&tokens);
    let kernel = functions.iter().find(|function| function.name == dispatch.launch.kernel)?.name;

    let mut reached = HashSet::from([kernel]);
    let mut pending = vec![kernel];
    while let Some(caller) = pending.pop() {
        for body in functions.iter().filter(|function| function.name == caller).map(|function| function.body) {
            let called = (0..body.len()).filter(|&at| body[at].is_name() && text(body, at + 1) == "(");
            for name in called.map(|at| text(body, at)) {
                if reached.insert(name) {
                    pending.push(name);
                }
            }
        }
    }
    Some(reached.into_iter().any(is_wanted))
}

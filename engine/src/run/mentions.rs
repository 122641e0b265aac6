//! What a program's text says that it may do.

use crate::rules::criteria::PRINTED;
use clreplay_format::{Dispatch, Program};
use clreplay_reflect::calls;

/// Whether any file of a program holds this text. Compiled code too holds the names of the functions that it calls.
pub(crate) fn mentions(program: &Program, text: &str) -> bool {
    program.files().iter().any(|file| memchr::memmem::find(&file.text(), text.as_bytes()).is_some())
}

/// Whether the kernel can reach a `printf`, as far as the program shows.
pub(crate) fn may_print(dispatch: &Dispatch) -> bool {
    mentions(&dispatch.program, PRINTED) && calls(dispatch, PRINTED) != Some(false)
}

/// Whether a program has `%p` between quotes, where it is no remainder, or anywhere in compiled code.
pub(crate) fn may_print_addresses(program: &Program) -> bool {
    program.units().into_iter().any(|unit| {
        if unit.source().is_none() {
            return mentions(unit, "%p");
        }
        unit.files().iter().any(|file| String::from_utf8_lossy(&file.text()).lines().any(quotes_an_address))
    })
}

fn quotes_an_address(line: &str) -> bool {
    line.replace("\\\"", "").split('"').skip(1).step_by(2).any(|quoted| quoted.contains("%p"))
}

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

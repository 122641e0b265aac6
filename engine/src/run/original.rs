//! A capture with the program that made it, whatever has been edited since.

use crate::basics::error::Result;
use clreplay_format::{Capture, Dispatch, Reader};

/// Why [`as_captured`] may have no answer.
pub(crate) const NOT_KEPT: &str = "its source was edited, and a capture of format version 1 does not keep the original";

pub(crate) fn as_captured(stored: &Capture, reader: &Reader) -> Result<Option<Capture>> {
    let Some(program) = stored.original_program(reader)? else { return Ok(None) };
    let dispatch = Dispatch { program, ..stored.dispatch.clone() };
    Ok(Some(Capture { dispatch, edited: Vec::new(), ..stored.clone() }))
}

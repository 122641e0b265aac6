//! The preprocessed text of one translation unit.

use crate::preprocess::{Predefined, Readings};
use crate::token::Token;
use clreplay_format::Dispatch;

/// The tokens of a unit's likeliest reading, with the preprocessor's marks among them. None if it has no source.
pub(crate) fn unit_tokens(dispatch: &Dispatch, unit: usize) -> Option<Vec<Token>> {
    let unit = *dispatch.program.units().get(unit)?;
    let predefined = Predefined::new(&unit.options, &dispatch.device);
    let mut readings = Readings::new(unit.source()?, predefined, &dispatch.compiler);

    let first = readings.next()?;
    if first.is_possible {
        return Some(first.tokens);
    }
    Some(readings.find(|reading| reading.is_possible).unwrap_or(first).tokens)
}

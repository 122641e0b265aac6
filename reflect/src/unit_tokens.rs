//! The preprocessed text of one translation unit.

use crate::preprocess::{DeviceMacros, preprocess};
use crate::token::Token;
use clreplay_format::Dispatch;

/// The tokens of a unit as reflection reads them, with the preprocessor's marks among them. None if it has no source.
#[allow(dead_code)]
pub(crate) fn unit_tokens(dispatch: &Dispatch, unit: usize) -> Option<Vec<Token>> {
    let unit = *dispatch.program.units().get(unit)?;
    Some(preprocess(unit.source()?, &unit.options, &dispatch.device, DeviceMacros::Undefined))
}

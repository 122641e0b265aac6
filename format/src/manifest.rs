//! The text of `capture.json`.

use crate::model::{Dispatch, FORMAT_VERSION};
use crate::{limits, text};
use serde::Deserialize;
use std::fmt::Display;

/// The one field that every version has. A newer manifest may have any others.
#[derive(Deserialize)]
struct Versioned {
    version: u64,
}

/// Parses and checks the text of a manifest.
pub fn parse_manifest(bytes: &[u8]) -> Result<Dispatch, String> {
    let text = text::decode(bytes);

    let Versioned { version } = serde_json::from_str(&text).map_err(invalid)?;
    if version > FORMAT_VERSION.into() {
        return Err(format!(
            "has format version {version}, newer than this clreplay's {FORMAT_VERSION}; upgrade clreplay"
        ));
    }
    if version == 0 {
        return Err(invalid("there is no version 0"));
    }

    // Version 1 only lacks fields, and their defaults say that they were not recorded.
    let mut dispatch: Dispatch = serde_json::from_str(&text).map_err(invalid)?;
    dispatch.version = FORMAT_VERSION;
    dispatch.check().map_err(invalid)?;
    Ok(dispatch)
}

fn invalid(cause: impl Display) -> String {
    format!("is not a valid manifest: {cause:.500}")
}

/// The text of a manifest, unless opening it would fail.
pub(crate) fn render_manifest(dispatch: &Dispatch) -> Result<Vec<u8>, String> {
    dispatch.check()?;

    let mut text = serde_json::to_vec_pretty(dispatch).map_err(|error| error.to_string())?;
    text.push(b'\n');
    if text.len() as u64 > limits::MANIFEST_BYTES {
        return Err(format!("would exceed the limit of {} bytes", limits::MANIFEST_BYTES));
    }
    Ok(text)
}

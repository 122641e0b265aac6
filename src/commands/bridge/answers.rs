//! Results as the Python package reads them.

use crate::render::terminal;
use clreplay_engine::{Bookmark, Error, Progress, Report, Result, Warning, describe};
use serde_json::{Value, json};
use std::path::Path;

/// Keeps the warnings about a whole operation.
#[derive(Default)]
pub struct Heard(pub Vec<Warning>);

impl<T> Progress<T> for Heard {
    fn warning(&mut self, warning: &Warning) {
        self.0.push(warning.clone());
    }
}

/// One line of JSON, which has either the answer or an `error`.
pub fn line_of(answer: Result<Value>) -> String {
    format!("{}\n", answer.unwrap_or_else(|error| json!({ "error": failure(&error) })))
}

fn failure(error: &Error) -> Value {
    json!({
        "message": error.to_string(),
        "status": error.status().code(),
        "is_about_an_argument": matches!(error, Error::ArgumentList { .. } | Error::ArgumentValue { .. }),
    })
}

/// A path need not be text.
pub fn path_bytes(path: &Path) -> &[u8] {
    path.as_os_str().as_encoded_bytes()
}

pub fn warnings(warnings: &[Warning]) -> Value {
    warnings.iter().map(|warning| json!({ "name": warning.name(), "message": warning.to_string() })).collect()
}

/// Each dispatch, with the bookmark by which later requests name it.
pub fn dispatches(bookmarks: &[Bookmark]) -> Result<Value> {
    let mut all = Vec::new();
    for (bookmark, form) in bookmarks.iter().zip(describe(bookmarks)?) {
        let mut dispatch = json!(form);
        dispatch["path"] = path_bytes(bookmark.folder()).into();
        dispatch["bookmark"] = json!(bookmark).to_string().into();
        all.push(dispatch);
    }
    Ok(all.into())
}

pub fn report(report: &Report) -> Value {
    let of_dispatches: Vec<_> = report
        .dispatches
        .iter()
        .map(|result| json!({ "passed": !report.fails(result), "text": terminal::dispatch_text(result) }))
        .collect();
    json!({
        "passed": report.passed(),
        "status": report.status().code(),
        "summary": report.summary(),
        "text": terminal::report_text(report),
        "dispatches": of_dispatches,
        "json": report,
    })
}

//! The pytest plugin's validation: the dispatches are listed first, and then asked for one by one.

use super::answers::{self, path_bytes};
use crate::console::Stream;
use crate::flags::validation::Request;
use crate::os::take_standard_input;
use clreplay_engine::format::os::path_from_bytes;
use clreplay_engine::{Error, Result, Suite, Validator};
use serde_json::{Value, json};
use std::io::BufReader;

pub fn list(request: &Request) -> Result<Value> {
    if request.report.junit.is_some() || request.report.html.is_some() || request.report.json {
        return Err(Error::Usage("pytest writes the reports, so --junit, --html and --json do not apply".into()));
    }
    let suite = Suite::find(&request.paths)?;
    let entries = Validator::entries(&suite, &request.options)?;

    let listed = entries.iter().map(|entry| json!({ "path": path_bytes(entry.path()), "kernel": entry.kernel() }));
    Ok(json!({ "dispatches": listed.collect::<Value>() }))
}

/// Answers each path on standard input with a line on standard output, until there are no more.
pub fn serve(mut request: Request) -> Result<Value> {
    let input = "standard input".as_ref();
    // An application must not read the requests.
    let requests = BufReader::new(take_standard_input().map_err(Error::at(input))?);
    let suite = Suite::find(&request.paths)?;
    let mut validator = Validator::new(&mut request.worker, &suite, &request.options)?;

    for path in serde_json::Deserializer::from_reader(requests).into_iter::<Vec<u8>>() {
        let path = path_from_bytes(&path.map_err(Error::at(input))?);
        let report = validator.validate(&mut request.worker, &path);
        Stream::Out.raw(&answers::line_of(report.map(|report| answers::report(&report))));
        Stream::Out.check()?;
    }
    Ok(json!({}))
}

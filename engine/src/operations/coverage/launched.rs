//! A dispatch as the passes of `coverage` get it.

use crate::basics::error::Result;
use crate::run::variant::Variant;
use crate::worker::devices::ReadyDevice;
use clreplay_format::{Capture, Dispatch, ProgramFile};
use regex::bytes::Regex;
use std::sync::{Arc, LazyLock};

/// `#line 7 "a.cl"`, or its short form `# 7 "a.cl"`.
pub(super) const LINE_DIRECTIVE: &str = r#"(?mR-u)^[ \t]*#[ \t]*(?:line[ \t]+)?(\d+)(?:[ \t]+"([^"\r\n]*)")?.*$"#;

pub(super) struct Launched {
    /// With its variant applied, so that it runs as it is.
    pub capture: Capture,
    /// What rules and results know it as.
    pub described: Arc<Dispatch>,
}

impl Launched {
    pub(super) fn new(device: &ReadyDevice, stored: &Capture, variant: &Variant) -> Result<Self> {
        let prepared = device.prepare(stored, variant)?;
        let capture = Capture::new(&stored.folder, prepared.as_launched());
        Ok(Self { capture, described: Arc::new(prepared.dispatch().clone()) })
    }

    /// The dispatch for clang. It has no `#line`, which may name a file that nobody has: each place is then in a text
    /// that can be shown.
    pub(super) fn with_true_lines(&self) -> Dispatch {
        static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| Regex::new(LINE_DIRECTIVE).expect("a valid pattern"));
        let mut dispatch = self.capture.dispatch.clone();
        dispatch.alternatives.clear();
        for file in dispatch.program_files_mut() {
            if DIRECTIVE.is_match(&file.text()) {
                *file = ProgramFile::new(&file.path, DIRECTIVE.replace_all(&file.text(), b"").into());
            }
        }
        dispatch
    }
}

//! Today's sources with their headers, which are read once for all the dispatches of an operation.

use super::kept::Kept;
use super::source::change_program;
use crate::basics::error::Result;
use crate::basics::warning::Warning;
use crate::rules::source::SourceRule;
use clreplay_format::{Code, Dispatch, Program};

#[derive(Default)]
pub(crate) struct Scans(Kept<(Program, Vec<Warning>)>);

impl Scans {
    /// Does what [`change_program`] does, with the files as they were when an equal change was first made.
    pub(super) fn change_program(&self, dispatch: &mut Dispatch, rule: &SourceRule) -> Result<Vec<Warning>> {
        if rule.is_empty() {
            return Ok(Vec::new());
        }
        let key = format!("{} {rule:?} {:?}", what_remains(dispatch, rule), dispatch.device);
        let scan = || -> Result<_> {
            log::debug!("reading today's source and headers for `{}`", dispatch.launch.kernel);
            let mut changed = dispatch.clone();
            let warnings = change_program(&mut changed, rule)?;
            Ok((changed.program, warnings))
        };

        let (program, warnings) = &*self.0.by_key(key, scan)?;
        dispatch.program = program.clone();
        dispatch.alternatives.clear();
        Ok(warnings.clone())
    }

    /// The files may have changed.
    pub(crate) fn forget(&self) {
        self.0.clear();
    }
}

/// All of a dispatch's own program that has a say in what a rule makes of it.
fn what_remains(dispatch: &Dispatch, rule: &SourceRule) -> String {
    let program = &dispatch.program;
    match &program.code {
        Code::Source(source) if !rule.files.is_empty() => {
            let headers: Vec<_> = source.headers.iter().map(|header| (&header.path, &header.blake3)).collect();
            format!("{:?} {:?} {headers:?}", program.options, source.include_dirs)
        }
        Code::Linked(_) => format!("{} {}", program.identity(), dispatch.launch.kernel),
        _ => program.identity().to_string(),
    }
}

//! One way to run the dispatch, from which experiments derive others.

use crate::basics::error::Result;
use crate::run::build_steps::{each_step, has_option, switch_optimization};
use crate::run::source_line::{SourceLine, SourceMap};
use crate::run::substitute::Substitute;
use crate::run::variant::{Variant, explicit};
use crate::suite::own_copy::own_copy_of;
use clreplay_format::{Capture, Dispatch, Program, WorkSizes};
use std::rc::Rc;

#[derive(Clone)]
pub(super) struct Setup {
    pub stored: Rc<Capture>,
    pub variant: Variant,
    /// With the variant's program, and without its local size.
    pub dispatch: Dispatch,
}

impl Setup {
    pub(super) fn new(stored: Capture, variant: Variant) -> Result<Self> {
        Ok(Self { dispatch: variant.program_for(&stored.dispatch)?, stored: Rc::new(stored), variant })
    }

    /// The same with the program and the work sizes of another dispatch.
    pub(super) fn with(&self, dispatch: Dispatch) -> Result<Self> {
        let substitute = Some(Substitute::program_of(&dispatch)?.with_work_sizes());
        let variant = Variant { substitute, source: self.variant.source.only_values(), ..self.variant.clone() };
        Ok(Self { stored: Rc::clone(&self.stored), variant, dispatch })
    }

    /// The same with other options in each step of the build.
    pub(super) fn with_options(&self, change: impl Fn(&Program) -> String) -> Result<Self> {
        let mut dispatch = self.dispatch.clone();
        each_step(&mut dispatch.program, &mut |step| step.options = change(step));
        self.with(dispatch)
    }

    pub(super) fn with_local(&self, local: Option<Vec<u64>>) -> Self {
        Self { variant: Variant { local, ..self.variant.clone() }, ..self.clone() }
    }

    pub(super) fn has_option(&self, flag: &str) -> bool {
        has_option(&self.dispatch.program, flag)
    }

    /// The same without optimization, or with it if it had none, and words for that.
    pub(super) fn with_other_optimization(&self) -> Result<(Self, String)> {
        let mut dispatch = self.dispatch.clone();
        let how = switch_optimization(&mut dispatch.program);
        Ok((self.with(dispatch)?, how))
    }

    pub(super) fn work(&self) -> WorkSizes {
        let launched = self.dispatch.launch.work.clone();
        match &self.variant.local {
            Some(local) => WorkSizes { local: explicit(local), ..launched },
            None => launched,
        }
    }

    /// A line of its program, in the user's own files.
    pub(super) fn line(&self, file: &str, line: usize) -> SourceLine {
        let map = SourceMap { stored: &self.stored, rule: &self.variant.source, program: &self.dispatch.program };
        self.locate(map.line(file, line))
    }

    /// Points a line of an application's program, whose file has only a name, at the user's own copy.
    pub(super) fn locate(&self, mut line: SourceLine) -> SourceLine {
        let mut files = self.dispatch.program.files().into_iter();
        let file = files.find(|file| line.file.as_ref() == Some(&file.path));
        if let Some(own) = file.and_then(|file| own_copy_of(&file.bytes)) {
            line.file = Some(own.display().to_string());
        }
        line
    }
}

//! The ways in which a run may depart from the capture.

use super::source::change_program;
use super::substitute::Substitute;
use crate::basics::error::{Error, Result};
use crate::rules::source::SourceRule;
use clreplay_format::{Binding, Dispatch, Launch, WorkSizes};
use serde::{Deserialize, Serialize};

/// Another way to run a dispatch. The default runs it as it was captured.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Variant {
    /// Another program in place of the captured one. `source` then changes that.
    pub substitute: Option<Substitute>,
    /// Changes to the program and its options.
    pub source: SourceRule,
    /// The local size. None keeps the captured one, and an empty one leaves the choice to the driver.
    pub local: Option<Vec<u64>>,
    /// Surround buffers with guard zones, so that writes out of bounds show.
    pub guard: bool,
}

impl Variant {
    /// The dispatch with its program, and with the work sizes of any substitute.
    pub(crate) fn program_for(&self, stored: &Dispatch) -> Result<Dispatch> {
        let mut dispatch = stored.clone();
        if let Some(substitute) = &self.substitute {
            substitute.put_into(&mut dispatch)?;
        }
        change_program(&mut dispatch, &self.source)?;
        Ok(dispatch)
    }

    /// Whether the files of the capture, and so any edit to them, are left aside.
    pub(crate) fn replaces_the_source(&self) -> bool {
        self.substitute.is_some() || !self.source.files.is_empty()
    }
}

impl From<SourceRule> for Variant {
    fn from(source: SourceRule) -> Self {
        Self { source, ..Self::default() }
    }
}

/// Refuses a local size with other dimensions than the dispatch.
pub(crate) fn check_local_size(work: &WorkSizes, local: &[u64]) -> Result<()> {
    WorkSizes { local: explicit(local), ..work.clone() }.check().map_err(Error::Usage)
}

pub(crate) fn explicit(local: &[u64]) -> Option<Vec<u64>> {
    if local.is_empty() { None } else { Some(local.into()) }
}

/// Fits the local arguments to a launch's new local size, and returns notes on what that changed.
pub(crate) fn grow_local_memory(launch: &mut Launch, captured: &WorkSizes) -> Vec<String> {
    let (Some(old), Some(new)) = (&captured.local, &launch.work.local) else { return Vec::new() };
    let growth = work_items(new).div_ceil(work_items(old).max(1));

    // Applications size local memory for their own groups, so it grows with the group.
    let mut notes = Vec::new();
    for (index, arg) in launch.args.iter_mut().enumerate() {
        if growth > 1
            && let Binding::Local(size) = &mut arg.binding
        {
            *size = size.saturating_mul(growth);
            notes.push(format!("local argument {index} grew with the group, to {size} bytes"));
        }
    }
    notes
}

fn work_items(sizes: &[u64]) -> u64 {
    sizes.iter().copied().fold(1, u64::saturating_mul)
}

#[cfg(test)]
mod tests {
    use super::*;
    use clreplay_format::Arg;

    fn with_local_size(local: &[u64]) -> Launch {
        let work = WorkSizes { global: vec![256], local: Some(vec![16]), offset: None };
        let args = vec![Arg::new(Binding::Local(64))];
        let mut launch = Launch { kernel: "k".into(), work: work.clone(), args, allocations: Vec::new() };
        launch.work.local = explicit(local);
        grow_local_memory(&mut launch, &work);
        launch
    }

    #[test]
    fn local_memory_grows_with_the_group() {
        assert_eq!(with_local_size(&[64]).args[0].binding, Binding::Local(256));
    }

    #[test]
    fn local_memory_never_shrinks() {
        assert_eq!(with_local_size(&[4]).args[0].binding, Binding::Local(64));
    }

    #[test]
    fn an_empty_size_leaves_the_choice_to_the_driver() {
        assert_eq!(with_local_size(&[]).work.local, None);
    }
}

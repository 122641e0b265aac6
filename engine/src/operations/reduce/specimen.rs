//! A dispatch on its way to being smaller.

use crate::results::reduction::Size;
use crate::run::source_line::lines_of;
use clreplay_format::{Arg, Capture, Code, Data, Dispatch, Hash, Launch, Program, Source};
use clreplay_instrument::{Draft, Strictness};

#[derive(Clone)]
pub(super) struct Specimen {
    /// It keeps every argument and every allocation, so that an index always means the same one.
    pub capture: Capture,
    /// The source that stands for the capture's code, once that is expanded.
    pub draft: Option<Draft>,
    /// What clang took the first draft under. None if it did not take it at all.
    pub strictness: Option<Strictness>,
    /// Along each axis, the id that its first group had at first.
    pub first_group: [u64; 3],
}

impl Specimen {
    pub(super) fn new(capture: Capture) -> Self {
        Self { capture, draft: None, strictness: None, first_group: [0; 3] }
    }

    pub(super) fn launch(&self) -> &Launch {
        &self.capture.dispatch.launch
    }

    pub(super) fn launch_mut(&mut self) -> &mut Launch {
        &mut self.capture.dispatch.launch
    }

    pub(super) fn with_draft(&self, draft: Draft) -> Self {
        Self { capture: self.capture.clone(), draft: Some(draft), ..*self }
    }

    /// Whether the driver has a choice in the size of the groups.
    pub(super) fn has_open_group_size(&self) -> bool {
        let work = &self.launch().work;
        work.local.is_none() && work.global.iter().any(|&size| size > 1)
    }

    /// The indices of the arguments that the kernel still has.
    pub(super) fn kept_args(&self) -> Vec<usize> {
        let is_kept = |index: &usize| self.draft.as_ref().is_none_or(|draft| draft.has_parameter(*index));
        (0..self.launch().args.len()).filter(is_kept).collect()
    }

    /// The indices of the allocations that the kernel can still reach.
    pub(super) fn kept_allocations(&self) -> Vec<usize> {
        let launch = self.launch();
        let args: Vec<_> = self.kept_args().into_iter().map(|index| &launch.args[index]).collect();
        let follows_pointers = args.iter().any(|arg| arg.may_hold_pointers());
        let is_kept = |index: &usize| {
            let allocation = &launch.allocations[*index];
            let is_an_argument =
                args.iter().any(|arg| arg.binding.view().is_some_and(|view| view.allocation == *index));
            is_an_argument || allocation.indirect || (allocation.kind.is_addressed() && follows_pointers)
        };
        (0..launch.allocations.len()).filter(is_kept).collect()
    }

    /// The capture that it stands for.
    pub(super) fn as_it_runs(&self) -> Capture {
        let mut capture = self.capture.clone();
        if let Some(text) = self.source() {
            capture.dispatch.program.code = Code::Source(Source::new(text.into()));
        }

        let allocations = self.kept_allocations();
        let whole = self.launch();
        let launch = &mut capture.dispatch.launch;
        launch.allocations = allocations.iter().map(|&index| whole.allocations[index].clone()).collect();
        launch.args = self.kept_args().into_iter().map(|index| whole.args[index].clone()).collect();
        for view in launch.args.iter_mut().filter_map(|arg| arg.binding.view_mut()) {
            view.allocation = allocations.partition_point(|&index| index < view.allocation);
        }
        capture
    }

    fn source(&self) -> Option<String> {
        let mut draft = self.draft.clone()?;
        for (axis, first) in self.first_group.into_iter().enumerate().filter(|&(_, first)| first > 0) {
            draft = draft.with_first_group(axis, first).unwrap_or(draft);
        }
        Some(draft.text())
    }

    /// Takes the types of the arguments from a run, since a typedef may have gone.
    pub(super) fn take_types(&mut self, described: &[Arg]) {
        for (index, arg) in self.kept_args().into_iter().zip(described) {
            self.launch_mut().args[index].type_name.clone_from(&arg.type_name);
        }
    }
}

pub(super) fn size_of(dispatch: &Dispatch) -> Size {
    let sources = dispatch.program.units().into_iter().filter(|unit| unit.source().is_some());
    let launch = &dispatch.launch;
    Size {
        lines: sources.flat_map(Program::files).map(|file| lines_of(&file.text()).len()).sum(),
        work_items: launch.work.global.iter().product(),
        arguments: launch.args.len(),
        bytes: launch.allocations.iter().map(|allocation| allocation.size).sum(),
    }
}

/// A hash that is equal for dispatches that run alike.
pub(super) fn fingerprint(dispatch: &Dispatch) -> Hash {
    let launch = &dispatch.launch;
    let bindings: Vec<_> = launch.args.iter().map(|arg| &arg.binding).collect();
    let mut hasher = blake3::Hasher::new();
    hasher.update(dispatch.program.identity().as_bytes());
    hasher.update(format!("{} {bindings:?} {}", launch.work, dispatch.earlier.len()).as_bytes());
    for allocation in &launch.allocations {
        hasher.update(format!("{:?} {}", allocation.kind, allocation.size).as_bytes());
        match &allocation.before {
            Data::Bytes(bytes) => hasher.update(bytes),
            stored => hasher.update(format!("{stored:?}").as_bytes()),
        };
    }
    hasher.finalize()
}

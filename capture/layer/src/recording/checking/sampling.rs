//! Chooses the few dispatches of each kernel that get checked.

use super::changes::FoundNans;
use super::gaps;
use super::held::Held;
use super::quota::{Admission, Quota, fingerprint};
use super::untouched::unwritten_in;
use crate::recording::recorder::Recorder;
use clreplay_format::{Binding, Dispatch, Launch, View};
use clreplay_protocol::{Gap, Interest, Untouched};
use std::collections::BTreeSet;
use std::sync::Arc;

/// The combinations of work sizes, sizes of memory and shared buffers that are taken of a kernel.
const SHAPES: usize = 3;
/// The same with by-value arguments.
const LAUNCHES: usize = 2;
/// The sets of arguments with unwritten memory, and the launches that are taken of each.
const UNWRITTEN: Quota = Quota::new(8, 3);
/// The kinds of new NaNs, and the dispatches that are taken of each.
const NANS: Quota = Quota::new(8, 3);

/// What a dispatch's memory has shown.
#[derive(Default)]
pub struct Suspects {
    pub nans: Option<FoundNans>,
    pub untouched: Vec<Untouched>,
}

/// What has been taken of one kernel of one program.
pub struct Samples {
    shapes: Quota,
    launches: Quota,
    unwritten: Quota,
    untouched: Quota,
    nans: Quota,
    /// The launches that have been taken as samples, for any of those reasons.
    taken: BTreeSet<u64>,
    /// The last dispatch that is like none of those. A fault in an index or a counter tends to show at the end.
    pub latest: Option<Arc<Held>>,
}

impl Samples {
    pub fn new() -> Self {
        Self {
            shapes: Quota::new(1, SHAPES),
            launches: Quota::new(1, LAUNCHES),
            unwritten: UNWRITTEN,
            untouched: UNWRITTEN,
            nans: NANS,
            taken: BTreeSet::new(),
            latest: None,
        }
    }

    pub fn has_one_like(&self, launch: &Launch) -> bool {
        self.taken.contains(&identity_of(launch))
    }

    /// Why a dispatch is to be kept, if it is. `unread` are the arguments that its kernel only stores through.
    pub fn choose(
        &mut self,
        recorder: &Recorder,
        dispatch: &Dispatch,
        unread: &[usize],
        suspects: Suspects,
    ) -> Option<Interest> {
        let launch = &dispatch.launch;
        let identity = identity_of(launch);
        let admissions = [self.shapes.admit((), shape_of(launch)), self.launches.admit((), identity)];
        let mut is_sample = admissions.contains(&Admission::Taken);

        let unwritten = unwritten_inputs(dispatch, unread);
        if !unwritten.is_empty() {
            let args: BTreeSet<_> = unwritten.iter().map(|(index, _)| index).collect();
            let admission = self.unwritten.admit(args, (identity, &unwritten));
            is_sample |= is_taken(recorder, admission, Gap::Unwritten { kernel: launch.kernel.clone() });
        }
        if is_sample {
            self.taken.insert(identity);
        }

        let Suspects { nans, untouched } = suspects;
        let takes_nans = nans.as_ref().is_some_and(|nans| self.takes_nans(recorder, launch, nans));
        let takes_untouched = !untouched.is_empty() && self.takes_untouched(recorder, launch, &untouched);
        if !is_sample && !takes_nans && !takes_untouched {
            return None;
        }
        Some(Interest { is_sample, nans: nans.map(|nans| nans.summary), untouched })
    }

    fn takes_untouched(&mut self, recorder: &Recorder, launch: &Launch, untouched: &[Untouched]) -> bool {
        let args: Vec<_> = untouched.iter().map(|part| part.argument).collect();
        let ranges: Vec<_> = untouched.iter().map(|part| &part.ranges).collect();
        let admission = self.untouched.admit(args, (identity_of(launch), ranges));
        is_taken(recorder, admission, Gap::Unwritten { kernel: launch.kernel.clone() })
    }

    fn takes_nans(&mut self, recorder: &Recorder, launch: &Launch, nans: &FoundNans) -> bool {
        let admission = self.nans.admit((nans.summary.may_be_inherited, &nans.patterns), nans.places);
        is_taken(recorder, admission, Gap::Nans { kernel: launch.kernel.clone() })
    }
}

/// Whether a suspect is taken. One that is refused leaves a gap.
fn is_taken(recorder: &Recorder, admission: Admission, gap: Gap) -> bool {
    if admission == Admission::Refused {
        gaps::report(recorder, gap);
    }
    admission == Admission::Taken
}

fn shape_of(launch: &Launch) -> u64 {
    let size_of = |binding: &Binding| match binding {
        Binding::Local(size) => Some(*size),
        _ => binding.view().map(|view| view.size),
    };
    let sizes: Vec<_> = launch.args.iter().map(|arg| size_of(&arg.binding)).collect();
    // A kernel that works in place may have a race that it has not between two buffers.
    let allocations: Vec<_> = launch.args.iter().map(|arg| Some(arg.binding.view()?.allocation)).collect();
    fingerprint((&launch.work.global, &launch.work.local, sizes, allocations))
}

/// A number that is equal for launches with the same sizes, offset and by-value arguments.
pub fn identity_of(launch: &Launch) -> u64 {
    let mut values = Vec::new();
    for arg in &launch.args {
        if let Binding::Value(bytes) = &arg.binding {
            values.push(bytes);
        }
    }
    fingerprint((shape_of(launch), &launch.work.offset, values))
}

/// The unwritten memory that the kernel may read, each part with its argument.
fn unwritten_inputs(dispatch: &Dispatch, unread: &[usize]) -> Vec<(usize, View)> {
    let mut inputs = Vec::new();
    for index in (0..dispatch.launch.args.len()).filter(|index| !unread.contains(index)) {
        inputs.extend(unwritten_in(dispatch, index).map(|part| (index, part)));
    }
    inputs
}

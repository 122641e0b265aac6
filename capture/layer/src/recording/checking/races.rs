//! Sorts out the unordered commands that cannot race, and tells the launcher of a few of the others.

use super::accesses::{Access, Mode, intersection};
use super::effects::{ArgEffect, Effects};
use super::gaps;
use super::held::{self, Held};
use super::history::Pair;
use super::quota::{Admission, Quota};
use crate::panics::lock;
use crate::recording::recorder::Recorder;
use clreplay_protocol::{Gap, Observation, Party, Unordered};
use std::ops::Range;
use std::sync::{Arc, Mutex};

/// As many as fit in a message.
const MOST_RANGES: usize = 2048;

/// The pairs of commands and arguments, and the pairs of launches that are taken of each.
static QUOTA: Mutex<Quota> = Mutex::new(Quota::new(64, 16));

/// One of two unordered uses of memory, with what its kernel has done.
struct Side<'a> {
    access: &'a Access,
    kernel: Option<KernelSide<'a>>,
}

struct KernelSide<'a> {
    effects: &'a Effects,
    index: usize,
    arg: &'a ArgEffect,
    capture: Option<Arc<Held>>,
}

/// Whether the kernels of a pair have ended.
pub fn can_judge(pair: &Pair<Arc<Access>>) -> bool {
    pair.uses.iter().all(|access| !matches!(&access.mode, Mode::Argument(_, slot) if slot.get().is_none()))
}

pub fn judge(recorder: &Recorder, pair: &Pair<Arc<Access>>) {
    let sides = pair.uses.each_ref().map(|access| Side::of(access));
    let [older, newer] = &sides;
    let mut shared = older.access.shared_with(newer.access);
    shared.truncate(MOST_RANGES);

    let is_wanted = |side: &Side| side.kernel.as_ref().is_some_and(|kernel| kernel.effects.is_wanted);
    let concerns_the_user = recorder.settings.selection.globs.is_empty() || sides.iter().any(is_wanted);
    if !concerns_the_user || !sides.iter().any(|side| side.may_write(&shared)) {
        return;
    }

    let is_likely = older.likely_disturbs(newer, &shared) || newer.likely_disturbs(older, &shared);
    let lacks_a_capture = sides.iter().flat_map(|side| &side.kernel).any(|kernel| kernel.capture.is_none());
    let admission = if held::has_room() && (is_likely || !lacks_a_capture) {
        let class = (sides.each_ref().map(Side::class), is_likely);
        lock(&QUOTA).admit(class, (sides.each_ref().map(Side::launch), &shared))
    } else {
        Admission::Refused
    };

    match admission {
        Admission::Known => {}
        Admission::Refused => {
            gaps::report(recorder, Gap::Unordered { commands: sides.map(|side| side.access.command.into()) });
        }
        Admission::Taken => {
            let sides = sides.map(|side| side.into_party(&shared));
            let in_one_queue = pair.in_one_queue;
            let unordered = Unordered { moment: recorder.now(), sides, in_one_queue, shared, is_likely };
            recorder.observe(Observation::Unordered(Box::new(unordered)));
        }
    }
}

impl<'a> Side<'a> {
    fn of(access: &'a Access) -> Self {
        let Mode::Argument(index, slot) = &access.mode else { return Self { access, kernel: None } };
        let effects = slot.get().expect("its kernel has ended");
        let arg = &effects.args[*index];
        Self { access, kernel: Some(KernelSide { effects, index: *index, arg, capture: effects.capture.upgrade() }) }
    }

    fn class(&self) -> (&'static str, Option<usize>) {
        (self.access.command, self.kernel.as_ref().map(|kernel| kernel.index))
    }

    fn launch(&self) -> Option<u64> {
        self.kernel.as_ref().map(|kernel| kernel.effects.launch)
    }

    fn start(&self) -> usize {
        self.access.ranges[0].start
    }

    /// The shared bytes that it has written. For a kernel, that includes those between its changes.
    fn written(&self, shared: &[Range<usize>]) -> Vec<Range<usize>> {
        if matches!(self.access.mode, Mode::Write) {
            return shared.into();
        }
        let Some(changed) = self.kernel.as_ref().and_then(|kernel| kernel.arg.changed.as_ref()) else {
            return Vec::new();
        };
        let changed = self.start() + changed.start..self.start() + changed.end;
        intersection(shared, &[changed])
    }

    fn may_write(&self, shared: &[Range<usize>]) -> bool {
        !self.written(shared).is_empty() || self.kernel.as_ref().is_some_and(|kernel| kernel.arg.may_store_unseen)
    }

    /// Whether it writes what the other is known to touch, or most of an argument that the other kernel has.
    fn likely_disturbs(&self, other: &Self, shared: &[Range<usize>]) -> bool {
        let written = self.written(shared);
        if other.kernel.is_none() {
            return !written.is_empty();
        }
        if !other.written(&written).is_empty() {
            return true;
        }
        let bytes: usize = written.iter().map(Range::len).sum();
        bytes > other.access.ranges[0].len() / 4 * 3
    }

    /// Keeps a kernel's capture, for the experiments and for the user.
    fn into_party(self, shared: &[Range<usize>]) -> Party {
        let dispatch = self.kernel.as_ref().map(|kernel| {
            let folder = kernel.capture.as_ref().inspect(|held| held.keep()).map(|held| held.name());
            kernel.effects.as_party(kernel.index, self.start(), folder)
        });
        Party { name: self.access.command.into(), may_write: self.may_write(shared), dispatch }
    }
}

//! Looks at a dispatch whose kernel has ended, and completes its capture or takes it back.

use super::changes::Changes;
use super::effects::{ArgEffect, Effects};
use super::held::{self, Held};
use super::sampling::{Samples, Suspects, identity_of};
use super::{commands, gaps, untouched};
use crate::boundary::side_queue::SideQueue;
use crate::error::Result;
use crate::panics::lock;
use crate::recording::capture_writer::CaptureWriter;
use crate::recording::describe::Description;
use crate::recording::recorder::Recorder;
use clreplay_format::Dispatch;
use clreplay_protocol::{Gap, Interest};
use clreplay_reflect::unread_params;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, Weak};

/// The store remembers each chunk, so it starts afresh after this many dispatches.
const DISPATCHES_OF_A_STORE: u64 = 4096;

/// A program's hash, and a kernel's name.
type Key = ([u8; 32], String);

static KERNELS: Mutex<BTreeMap<Key, Arc<Kernel>>> = Mutex::new(BTreeMap::new());

struct Kernel {
    /// The parameters that it only stores through.
    unread: Vec<usize>,
    samples: Mutex<Samples>,
}

/// What becomes of a capture.
enum Fate {
    Kept(Interest),
    /// It is checked unless a later one takes its place.
    Latest,
    Dropped,
}

pub fn review(recorder: &Recorder, capture: &mut CaptureWriter, side_queue: &SideQueue) -> Result<()> {
    let description = &capture.description;
    let dispatch = &description.dispatch;
    let folder = capture.folder().to_owned();
    let kernel = kernel_of(description);
    let reflection = description.build.reflection_so_far(side_queue.device);

    let changes = Changes::find(description, &folder, &reflection, side_queue)?;
    let mut effects = effects_of(recorder, dispatch, &changes, &kernel);
    let fate = if effects.is_wanted { decide(recorder, description, changes, &kernel)? } else { Fate::Dropped };
    let size = dispatch.launch.allocations.iter().map(|allocation| allocation.size).sum();
    if effects.number % DISPATCHES_OF_A_STORE == DISPATCHES_OF_A_STORE - 1 {
        recorder.store.forget_chunks();
    }

    let may_race = commands::is_concurrent();
    if may_race || !matches!(fate, Fate::Dropped) {
        capture.write_outputs(side_queue)?;
    }
    let held = Held::new(folder, size);
    let kept = if matches!(fate, Fate::Kept(_)) { Some(held.name()) } else { None };
    // Memory that it reaches through stored pointers is not among its accesses.
    if capture.description.dispatch.launch.regions().iter().any(|region| region.arg.is_none()) {
        untouched::forget_all();
    }
    untouched::after_kernel(&capture.description.accesses, &effects, kept.as_deref());

    match fate {
        Fate::Kept(interest) => {
            held.keep();
            recorder.tell_interest(held.name(), Some(interest));
        }
        Fate::Latest => {
            recorder.tell_interest(held.name(), Some(Interest::sample()));
            let replaced = lock(&kernel.samples).latest.replace(Arc::clone(&held));
            if let Some(replaced) = replaced {
                recorder.tell_interest(replaced.name(), None);
            }
        }
        Fate::Dropped => {}
    }

    effects.capture = Arc::downgrade(&held);
    if may_race {
        held.hold_for_a_while();
    } else {
        drop(held);
    }
    if let Some(slot) = &capture.description.effects {
        slot.get_or_init(|| effects);
        commands::judge_waiting(recorder);
    }
    Ok(())
}

/// Keeps the first capture of a kernel that only says why it has no data, so that the report can say so too.
pub fn keep_first_refusal(recorder: &Recorder, capture: &CaptureWriter) {
    let held = Held::new(capture.folder().into(), 0);
    let kernel = kernel_of(&capture.description);
    if let Some(interest) =
        lock(&kernel.samples).choose(recorder, &capture.description.dispatch, &[], Suspects::default())
    {
        held.keep();
        recorder.tell_interest(held.name(), Some(interest));
    }
}

fn kernel_of(description: &Description) -> Arc<Kernel> {
    let dispatch = &description.dispatch;
    let key = (*description.build.identity().as_bytes(), dispatch.launch.kernel.clone());
    let new = || Arc::new(Kernel { unread: unread_params(dispatch), samples: Mutex::new(Samples::new()) });
    Arc::clone(lock(&KERNELS).entry(key).or_insert_with(new))
}

fn decide(recorder: &Recorder, description: &Description, mut changes: Changes, kernel: &Kernel) -> Result<Fate> {
    if !held::has_room() {
        gaps::report(recorder, Gap::Room);
        return Ok(Fate::Dropped);
    }

    let dispatch = &description.dispatch;
    let mut nans = changes.nans.take();
    if let Some(nans) = &mut nans {
        nans.summary.may_be_inherited = changes.inputs_have_nans(&kernel.unread)?;
    }
    let untouched = untouched::inputs(&description.accesses, &kernel.unread);
    let mut samples = lock(&kernel.samples);
    Ok(match samples.choose(recorder, dispatch, &kernel.unread, Suspects { nans, untouched }) {
        Some(interest) => Fate::Kept(interest),
        None if samples.has_one_like(&dispatch.launch) => Fate::Dropped,
        None => Fate::Latest,
    })
}

fn effects_of(recorder: &Recorder, dispatch: &Dispatch, changes: &Changes, kernel: &Kernel) -> Effects {
    let launch = &dispatch.launch;
    let mut args = Vec::new();
    for (index, arg) in launch.args.iter().enumerate() {
        args.push(ArgEffect {
            name: arg.name.clone().unwrap_or_else(|| format!("arg{index}")),
            changed: changes.of_arg(index),
            may_store_unseen: kernel.unread.contains(&index)
                || untouched::unwritten_in(dispatch, index).next().is_some(),
        });
    }
    Effects {
        number: dispatch.origin.dispatch,
        is_wanted: recorder.selector.wants(&launch.kernel),
        launch: identity_of(launch),
        args,
        capture: Weak::new(),
    }
}

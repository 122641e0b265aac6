//! What is to become of one dispatch.

use super::checking::commands;
use super::checking::effects::EffectsSlot;
use super::recorder::{self, Recorder};
use crate::boundary::queue::Queue;
use crate::boundary::types::Handle;
use crate::log::debug;
use crate::objects::contents::Watch;
use crate::objects::kernel_writes::KernelWrites;
use crate::objects::kernels::{KERNELS, KernelRecord};
use crate::objects::nd_range::NdRange;
use crate::panics::catch_panic;
use crate::selection::decision::Decision;
use crate::selection::passed_over;
use crate::selection::selector::Claim;
use clreplay_protocol::Event;
use opencl_sys::CL_SUCCESS;
use std::fmt;
use std::sync::atomic::Ordering::Relaxed;

/// A dispatch that has its number and its decision, and has yet to reach the driver.
pub struct Plan {
    pub claim: Claim,
    pub range: NdRange,
    /// The kernel as it is now, if the dispatch is to be recorded or timed.
    pub kernel: Option<Box<KernelRecord>>,
    /// The same, if the dispatch is to be listed.
    pub listed_kernel: Option<Box<KernelRecord>>,
    /// For `check`: where the recording leaves what the kernel has done.
    pub effects: Option<EffectsSlot>,
    kernel_handle: Handle,
    writes: Option<KernelWrites>,
}

impl Plan {
    pub fn new(
        recorder: &Recorder,
        kernel: &mut KernelRecord,
        lineage: &[Handle],
        range: NdRange,
        intel_number: u64,
    ) -> Self {
        let mut claim = recorder.selector.claim(kernel, lineage, &range, intel_number);
        let mut effects = None;
        if recorder.extras.checking.is_some() {
            // Every command counts for the order, and any kernel may race with one that is selected.
            claim.never_again = None;
            if commands::is_concurrent() && !range.is_empty() {
                claim.decision = Decision::Selected;
            }
            effects = Some(EffectsSlot::default());
        }

        let sets_variables = || kernel.build_for(lineage).variables().is_some() && !range.is_empty();
        let is_recorded = recorder.is_capturing() && (claim.is_selected() || sets_variables());

        let frozen = if is_recorded || recorder.is_profiling() { Some(kernel.frozen()) } else { None };
        let listed_kernel = if claim.is_listed && recorder.is_listing() { Some(kernel.frozen()) } else { None };
        let writes = if range.is_empty() { None } else { KernelWrites::of(kernel) };
        Self { claim, range, kernel: frozen, listed_kernel, effects, kernel_handle: kernel.handle, writes }
    }

    /// Plans a dispatch of a live kernel object. None if the kernel or the queue is unknown.
    pub fn for_handle(
        recorder: &Recorder,
        queue: Handle,
        kernel: Handle,
        range: NdRange,
        intel_number: u64,
    ) -> Option<Self> {
        let for_any_device = KERNELS.with(kernel, |record| {
            if record.has_several_builds() { None } else { Some(Self::new(recorder, record, &[], range, intel_number)) }
        })?;
        if for_any_device.is_some() {
            return for_any_device;
        }

        // The driver cannot be asked under the registry's lock.
        let lineage = Queue::query(queue).ok()?.lineage();
        KERNELS.with(kernel, |record| Self::new(recorder, record, &lineage, range, intel_number))
    }

    /// Notes what the dispatch may write. One that is recorded must first see the memory as it was.
    pub fn note_writes_unless_recorded(&self, queue: Handle) {
        if self.kernel.is_none() {
            self.note_writes(queue, &[]);
        }
    }

    /// Notes what the dispatch may write, for all but itself. Only the first call counts.
    pub fn note_writes(&self, queue: Handle, own: &[Watch]) {
        if let Some(writes) = &self.writes {
            catch_panic(|| writes.note(queue, own));
        }
    }

    /// Logs the decision. This is apart from planning, which holds the registry's lock.
    #[inline]
    pub fn log(&self) {
        debug!("{self} (enqueue {}, {}) is {}", self.claim.intel_number, self.range.work_sizes(), self.fate());
    }

    fn fate(&self) -> String {
        let decision = self.claim.decision;
        let is_recorded = self.kernel.is_some();
        if recorder::is_profiling() {
            "timed".into()
        } else if self.listed_kernel.is_some() && !is_recorded {
            "listed".into()
        } else if self.claim.is_selected() == is_recorded {
            decision.to_string()
        } else if is_recorded {
            format!("{decision}, but read, since it may set program-scope variables")
        } else {
            format!("{decision}, but capturing has stopped")
        }
    }

    /// Keeps the claim or gives it back. Call this once the driver has answered.
    pub fn conclude(&self, recorder: &Recorder, status: i32) {
        if status != CL_SUCCESS {
            recorder.selector.give_back(&self.claim);
            passed_over::forget_all();
            debug!("{self} is rejected with OpenCL error {status}, and gives its number back");
            return;
        }

        // The load spares all but the first dispatch a write to shared memory.
        let name = self.claim.name;
        if !name.announced.load(Relaxed) && !name.announced.swap(true, Relaxed) {
            recorder.send(&Event::Ran { kernel: name.text.clone() });
        }
        if self.claim.decision == Decision::OtherValues && !name.has_other_values.swap(true, Relaxed) {
            // Without the launcher there is nobody to advise.
            let _ = recorder.session.tell_of_other_values(&name.text);
        }

        if let Some(dispatches) = self.claim.never_again
            && self.kernel.is_none()
        {
            passed_over::remember(self.kernel_handle, name, dispatches);
        }
    }
}

/// Names the dispatch in the log.
impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "dispatch {} of `{}`", self.claim.number, self.claim.name.text)
    }
}

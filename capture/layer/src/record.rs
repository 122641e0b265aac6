//! Records one dispatch: its inputs while the kernel is held back, its outputs while everything after it is.

use crate::boundary::driver::{Gate, Owned, Queue};
use crate::boundary::snapshot::{Place, SideQueue, Unread};
use crate::describe::Described;
use crate::jobs::{Turn, working};
use crate::programs::Variables;
use crate::recorder::{Recorder, SIZE_LIMIT};
use crate::registry::lock;
use clreplay_format::{AllocationKind, Data, Dispatch, Launch, Writer, folder_name};
use clreplay_protocol::{Event, Limitation};
use std::io::Write;
use std::sync::Arc;

/// Each capture lists the whole history, so its cost grows with the square of this.
const LONGEST_HISTORY: usize = 256;
const LARGEST_HISTORY: u64 = 512 << 20;

pub struct Recording {
    pub described: Described,
    pub queue: Queue,
    /// The events that the kernel waits for, apart from `start`.
    pub prerequisites: Vec<Owned>,
    pub kernel_event: Owned,
    /// Waits for an event, and says whether it succeeded.
    pub wait: fn(&Owned) -> bool,
    // Both gates open when they are dropped, so that no failure here can hold up the application.
    pub start: Gate,
    pub finish: Gate,
}

impl Recording {
    pub fn run(self, recorder: &Recorder) {
        let Self { described, queue, prerequisites, kernel_event, wait, start, finish } = self;
        // If one of them fails, the kernel never runs.
        if prerequisites.iter().all(wait) && recorder.is_capturing() {
            // A kernel with SVM atomics may be waiting for the host, and the host for another kernel.
            let talks_to_host = described.places.iter().any(|place| place.kind() == AllocationKind::SvmAtomics);
            let _turn = (!talks_to_host).then(Turn::take);
            record(recorder, described, &queue, || {
                drop(start);
                wait(&kernel_event)
            });
        }
        drop(finish);
    }
}

/// Writes a capture that only says why the dispatch cannot be replayed.
pub fn record_refusal(recorder: &Recorder, mut described: Described, queue: &Queue, cause: &str) {
    described.dispatch.unsupported.push(cause.into());
    record(recorder, described, queue, || true);
}

fn record(recorder: &Recorder, described: Described, queue: &Queue, run_kernel: impl FnOnce() -> bool) {
    #[cfg(debug_assertions)]
    assert!(std::env::var_os("CLREPLAY_TEST_PANIC").is_none(), "the panic that CLREPLAY_TEST_PANIC asks for");
    let Described { dispatch, places, build, selected } = described;
    let mut capture = Capture { recorder, dispatch, places, writer: None };
    let outcome = SideQueue::new(queue.context, queue.device).map_err(Unread::Failed).and_then(|side| {
        working(|| {
            let earlier = build.variables().map(|variables| capture.extend_history(variables, &side)).transpose()?;
            if selected { capture.write_inputs(&side, earlier.unwrap_or_default()) } else { Ok(()) }
        })?;
        if run_kernel() && selected { working(|| capture.write_outputs(&side)) } else { Ok(()) }
    });
    let Err(Unread::Failed(cause)) = outcome else { return };
    if let Some(writer) = &capture.writer {
        writer.discard();
        recorder.send(&Event::Discarded { folder: name_of(writer) });
    }
    if cause.ends_with(SIZE_LIMIT) {
        recorder.stop();
        recorder.send(&Event::SizeLimitReached);
    } else {
        recorder.fail(format_args!("cannot capture `{}`: {cause}", capture.dispatch.launch.kernel));
    }
}

fn name_of(writer: &Writer) -> String {
    writer.folder().file_name().unwrap_or_default().to_string_lossy().into()
}

struct Capture<'a> {
    recorder: &'a Recorder,
    dispatch: Dispatch,
    places: Vec<Place>,
    writer: Option<Writer<'a>>,
}

impl Capture<'_> {
    /// Adds this dispatch to its program's history, and returns those before it.
    fn extend_history(&mut self, variables: &Variables, side: &SideQueue) -> Result<Vec<Launch>, Unread> {
        self.dispatch.program_variables = true;
        let mut history = lock(&variables.history);
        let Some(earlier) = history.take() else {
            let lost = "earlier kernels may have set its program-scope variables, and they were too many, too large or \
                        not replayable";
            self.dispatch.unsupported.extend(variables.certain.then(|| lost.into()));
            return Ok(Vec::new());
        };
        let mut launch = self.dispatch.launch.clone();
        let bytes: u64 = earlier.iter().chain([&launch]).flat_map(|launch| &launch.allocations).map(|a| a.size).sum();
        if earlier.len() < LONGEST_HISTORY && bytes <= LARGEST_HISTORY && self.dispatch.unsupported.is_empty() {
            for (allocation, place) in launch.allocations.iter_mut().zip(&self.places) {
                let mut bytes = Vec::with_capacity(place.size());
                match side.read(place, |window| Ok(bytes.write_all(window)?)) {
                    Err(Unread::Freed) => return Ok(earlier),
                    read => read?,
                }
                allocation.before = Data::Bytes(Arc::new(bytes));
            }
            *history = Some(earlier.iter().cloned().chain([launch]).collect());
        }
        Ok(earlier)
    }

    fn write_inputs(&mut self, side: &SideQueue, mut earlier: Vec<Launch>) -> Result<(), Unread> {
        let (recorder, dispatch) = (self.recorder, &mut self.dispatch);
        dispatch.origin.process = recorder.process_label();
        let name = folder_name(&dispatch.origin.process, dispatch.origin.dispatch, &dispatch.launch.kernel);
        let output = recorder.output.as_deref().expect("only a capture records");
        recorder.wait_for_room();
        let writer = self.writer.insert(recorder.store.create(output, &name)?);
        writer.write_program(&dispatch.program)?;
        for allocation in earlier.iter_mut().flat_map(|launch| &mut launch.allocations) {
            if let Data::Bytes(bytes) = &allocation.before {
                allocation.before = Data::Chunks(writer.store(bytes)?);
            }
        }
        dispatch.earlier = earlier;
        for (allocation, place) in dispatch.launch.allocations.iter_mut().zip(&self.places) {
            allocation.before = store(writer, side, place, &mut dispatch.unsupported)?;
        }
        writer.commit(dispatch)?;
        let mut warnings: Vec<_> =
            dispatch.unsupported.iter().take(8).map(|why| Limitation::Unsupported { cause: why.clone() }).collect();
        if dispatch.program.has_binary() {
            warnings.push(Limitation::BinaryOnly);
        }
        recorder.send(&Event::Started { folder: name_of(writer), kernel: dispatch.launch.kernel.clone(), warnings });
        Ok(())
    }

    fn write_outputs(&mut self, side: &SideQueue) -> Result<(), Unread> {
        let (writer, dispatch) = (self.writer.as_ref().expect("inputs come first"), &mut self.dispatch);
        for (allocation, place) in dispatch.launch.allocations.iter_mut().zip(&self.places) {
            allocation.after = Some(store(writer, side, place, &mut dispatch.unsupported)?);
        }
        dispatch.outputs_recorded = true;
        writer.commit(dispatch)?;
        self.recorder.send(&Event::Finished { folder: name_of(writer) });
        Ok(())
    }
}

fn store(writer: &Writer, side: &SideQueue, place: &Place, unsupported: &mut Vec<String>) -> Result<Data, Unread> {
    let mut names = Vec::new();
    match side.read(place, |window| Ok(writer.store(window).map(|stored| names.extend(stored))?)) {
        Err(Unread::Freed) => {
            unsupported.push("the application freed memory that the kernel could reach, while it was captured".into());
            Ok(Data::Chunks(writer.store(&vec![0; place.size()])?))
        }
        read => read.map(|()| Data::Chunks(names)),
    }
}

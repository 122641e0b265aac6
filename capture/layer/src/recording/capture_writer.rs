//! Writes one dispatch's folder, and tells the launcher how far it has come.

use super::carry_over::Step;
use super::describe::Description;
use super::recorder::Recorder;
use super::variables;
use crate::boundary::device_memory::DeviceMemory;
use crate::boundary::host_memory;
use crate::boundary::side_queue::SideQueue;
use crate::boundary::snapshot::Snapshot;
use crate::error::Result;
use crate::log::debug;
use crate::os::memory;
use crate::panics::lock;
use crate::selection::variety::Folder;
use clreplay_format::{CHUNK_SIZE, ChunkName, Data, Dispatch, Launch, Writer, folder_name, remove_capture};
use clreplay_protocol::{Event, Limitation};
use std::path::Path;
use std::process;

/// The most causes of one capture's being unsupported that the launcher hears of.
const MOST_CAUSES: usize = 8;

/// A capture on its way to the disk.
pub struct CaptureWriter<'a> {
    recorder: &'a Recorder,
    pub description: Description,
    /// None if it is not recorded in the order of its queue.
    step: Option<Step>,
    /// The capture's folder, once it exists.
    writer: Option<Writer<'a>>,
    /// What the store had charged before this capture.
    charged_before: u64,
    /// The program's history without this dispatch, if it had one.
    history_before: Option<Vec<Launch>>,
}

impl<'a> CaptureWriter<'a> {
    pub fn new(recorder: &'a Recorder, description: Description, step: Option<Step>) -> Self {
        Self {
            recorder,
            description,
            step,
            writer: None,
            charged_before: recorder.store.charged(),
            history_before: None,
        }
    }

    /// Adds the dispatch to its program's history if that has variables, and returns the dispatches before it.
    pub fn extend_history(&mut self, side_queue: &SideQueue) -> Result<Vec<Launch>> {
        let Description { dispatch, memory, build, .. } = &mut self.description;
        let Some(variables) = build.variables() else { return Ok(Vec::new()) };

        self.history_before = lock(&variables.history).clone();
        variables::extend_history(variables, dispatch, memory, side_queue)
    }

    pub fn write_inputs(&mut self, side_queue: &SideQueue, mut earlier: Vec<Launch>) -> Result<()> {
        let recorder = self.recorder;
        let Description { dispatch, memory, unwritten, .. } = &mut self.description;
        // Dropping it ends the watch.
        let mut unwritten = std::mem::take(unwritten);

        dispatch.origin.process = recorder.process_label();
        let name = folder_name(&dispatch.origin.process, dispatch.origin.dispatch, &dispatch.launch.kernel);
        let output = recorder.output.as_deref().expect("only a capture records");
        let writer = self.writer.insert(recorder.store.create(output, &name)?);

        writer.write_program(&dispatch.program)?;
        store_history(writer, &mut earlier)?;
        dispatch.earlier = earlier;
        for (index, (allocation, memory)) in dispatch.launch.allocations.iter_mut().zip(&*memory).enumerate() {
            let known = self.step.filter(|_| !unwritten.is_in(index)).and_then(|step| step.known_input(memory));
            if let Some(chunks) = known.filter(|chunks| writer.link(chunks)) {
                debug!(
                    "dispatch {}: allocation {index} is as the dispatch before has left it",
                    dispatch.origin.dispatch
                );
                allocation.before = Data::Chunks(chunks);
                continue;
            }
            let inspect = |window: &[u8]| unwritten.inspect(index, window);
            allocation.before = store_snapshot(writer, side_queue, memory, &mut dispatch.unsupported, inspect)?;
        }
        dispatch.unwritten = Some(unwritten.views());
        writer.commit(dispatch)?;

        log_stored("inputs", dispatch, writer);
        let kernel = dispatch.launch.kernel.clone();
        recorder.send(&Event::Started { folder: name_of(writer.folder()), kernel, warnings: limitations(dispatch) });
        Ok(())
    }

    /// Its folder, once the inputs are written.
    pub fn folder(&self) -> &Path {
        self.writer.as_ref().expect("inputs come first").folder()
    }

    pub fn name(&self) -> String {
        name_of(self.folder())
    }

    pub fn write_outputs(&mut self, side_queue: &SideQueue) -> Result<()> {
        let writer = self.writer.as_ref().expect("inputs come first");
        let Description { dispatch, memory, .. } = &mut self.description;

        for (allocation, memory) in dispatch.launch.allocations.iter_mut().zip(&*memory) {
            allocation.after = Some(store_snapshot(writer, side_queue, memory, &mut dispatch.unsupported, |_| ())?);
        }
        dispatch.outputs_recorded = true;
        writer.commit(dispatch)?;
        if let Some(step) = self.step {
            step.keep_outputs(memory, &dispatch.launch.allocations);
        }

        log_stored("outputs", dispatch, writer);
        self.recorder.send(&Event::Finished { folder: name_of(writer.folder()) });
        self.remove_unwanted(writer)
    }

    /// Removes the captures that `--varied` no longer wants now that this one is whole. It may be among them.
    fn remove_unwanted(&self, writer: &Writer) -> Result<()> {
        let Description { dispatch, candidate: Some(candidate), .. } = &self.description else { return Ok(()) };
        let pinned = self.recorder.extras.pinned.get(&dispatch.launch.kernel);
        let is_pinned = pinned.zip(dispatch.occurrence).is_some_and(|(pinned, own)| pinned.contains(&own));
        let own = Folder {
            path: writer.folder().into(),
            number: dispatch.origin.dispatch,
            process: process::id(),
            is_pinned,
        };

        for unwanted in candidate.finish(own.clone(), changed_memory(&dispatch.launch)) {
            if unwanted.process != own.process || unwanted.is_pinned {
                continue;
            }
            remove_capture(&unwanted.path)?;
            self.report_removal(&unwanted.path);
            if unwanted == own {
                self.refund();
            }
        }
        Ok(())
    }

    /// Ends the capture. One that could not be stored is removed, and ends the recording.
    pub fn conclude(self, stored: Result<()>) {
        if let Err(error) = stored {
            self.discard();
            self.recorder.fail_to_capture(&self.description.dispatch.launch.kernel, &error);
        }
    }

    /// Takes back all that was done for a dispatch that the driver has rejected.
    pub fn withdraw(self) {
        self.discard();
        self.refund();

        if let Some(variables) = self.description.build.variables()
            && self.history_before.is_some()
        {
            *lock(&variables.history) = self.history_before;
        }
    }

    /// Removes whatever has been written.
    fn discard(&self) {
        if let Some(writer) = &self.writer {
            writer.discard();
            self.report_removal(writer.folder());
        }
    }

    fn report_removal(&self, folder: &Path) {
        debug!("removed {}", folder.display());
        self.recorder.send(&Event::Discarded { folder: name_of(folder) });
    }

    /// Lets later captures use what this one has taken of `--max-size`.
    fn refund(&self) {
        let store = &self.recorder.store;
        store.refund(store.charged().saturating_sub(self.charged_before));
    }
}

fn changed_memory(launch: &Launch) -> bool {
    let hashes = |data: &Data| data.chunks().iter().map(|chunk| chunk.hash).collect::<Vec<_>>();
    launch.allocations.iter().any(|memory| memory.after.as_ref().map(hashes) != Some(hashes(&memory.before)))
}

fn store_history(writer: &Writer, earlier: &mut [Launch]) -> Result<()> {
    for allocation in earlier.iter_mut().flat_map(|launch| &mut launch.allocations) {
        if let Data::Bytes(bytes) = &allocation.before {
            allocation.before = Data::Chunks(store(writer, bytes)?);
        }
    }
    Ok(())
}

/// Stores what the memory holds now. If it is freed, this stores zeros and adds to `unsupported`.
fn store_snapshot(
    writer: &Writer,
    side_queue: &SideQueue,
    memory: &DeviceMemory,
    unsupported: &mut Vec<String>,
    mut inspect: impl FnMut(&[u8]),
) -> Result<Data> {
    let mut chunks = Vec::new();
    let snapshot = side_queue.read(memory, |window: &[u8]| {
        inspect(window);
        chunks.extend(store(writer, window)?);
        Ok(())
    })?;

    if snapshot == Snapshot::Freed {
        unsupported.push("the application freed memory that the kernel could reach, while it was captured".into());
        chunks = store(writer, &host_memory::zeros(memory.size())?)?;
    }
    Ok(Data::Chunks(chunks))
}

fn store(writer: &Writer, bytes: &[u8]) -> Result<Vec<ChunkName>> {
    if !memory::is_limited() {
        return Ok(writer.store(bytes)?);
    }

    // One chunk at a time takes no further threads, each of which would use up some of the limit for good.
    let mut names = Vec::new();
    for chunk in bytes.chunks(CHUNK_SIZE) {
        names.extend(writer.store(chunk)?);
    }
    Ok(names)
}

fn limitations(dispatch: &Dispatch) -> Vec<Limitation> {
    let causes = dispatch.unsupported.iter().take(MOST_CAUSES).cloned();
    let mut limitations: Vec<_> = causes.map(|cause| Limitation::Unsupported { cause }).collect();
    if dispatch.program.has_binary() {
        limitations.push(Limitation::BinaryOnly);
    }
    limitations
}

fn log_stored(what: &str, dispatch: &Dispatch, writer: &Writer) {
    let allocations = &dispatch.launch.allocations;
    debug!(
        "dispatch {}: stored {} bytes of {what} (allocations: {}) in {}",
        dispatch.origin.dispatch,
        allocations.iter().map(|allocation| allocation.size).sum::<u64>(),
        allocations.len(),
        writer.folder().display()
    );
}

fn name_of(folder: &Path) -> String {
    folder.file_name().unwrap_or_default().to_string_lossy().into()
}

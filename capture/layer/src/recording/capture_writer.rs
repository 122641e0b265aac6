//! Writes one dispatch's folder, and tells the launcher how far it has come.

use super::describe::Description;
use super::recorder::Recorder;
use super::variables;
use crate::boundary::device_memory::DeviceMemory;
use crate::boundary::side_queue::SideQueue;
use crate::boundary::snapshot::Snapshot;
use crate::error::Result;
use crate::log::debug;
use clreplay_format::{Data, Dispatch, Launch, Writer, folder_name};
use clreplay_protocol::{Event, Limitation};

/// The most causes of one capture's being unsupported that the launcher hears of.
const MOST_CAUSES: usize = 8;

/// A capture on its way to the disk.
pub struct CaptureWriter<'a> {
    recorder: &'a Recorder,
    pub description: Description,
    /// The capture's folder, once it exists.
    writer: Option<Writer<'a>>,
}

impl<'a> CaptureWriter<'a> {
    pub fn new(recorder: &'a Recorder, description: Description) -> Self {
        Self { recorder, description, writer: None }
    }

    /// Adds the dispatch to its program's history if that has variables, and returns the dispatches before it.
    pub fn extend_history(&mut self, side_queue: &SideQueue) -> Result<Vec<Launch>> {
        let Description { dispatch, memory, build, .. } = &mut self.description;
        match build.variables() {
            Some(variables) => variables::extend_history(variables, dispatch, memory, side_queue),
            None => Ok(Vec::new()),
        }
    }

    pub fn write_inputs(&mut self, side_queue: &SideQueue, mut earlier: Vec<Launch>) -> Result<()> {
        let recorder = self.recorder;
        let Description { dispatch, memory, .. } = &mut self.description;

        dispatch.origin.process = recorder.process_label();
        let name = folder_name(&dispatch.origin.process, dispatch.origin.dispatch, &dispatch.launch.kernel);
        let output = recorder.output.as_deref().expect("only a capture records");
        recorder.wait_for_room();
        let writer = self.writer.insert(recorder.store.create(output, &name)?);

        writer.write_program(&dispatch.program)?;
        store_history(writer, &mut earlier)?;
        dispatch.earlier = earlier;
        for (allocation, memory) in dispatch.launch.allocations.iter_mut().zip(&*memory) {
            allocation.before = store_snapshot(writer, side_queue, memory, &mut dispatch.unsupported)?;
        }
        writer.commit(dispatch)?;

        log_stored("inputs", dispatch, writer);
        let kernel = dispatch.launch.kernel.clone();
        recorder.send(&Event::Started { folder: name_of(writer), kernel, warnings: limitations(dispatch) });
        Ok(())
    }

    pub fn write_outputs(&mut self, side_queue: &SideQueue) -> Result<()> {
        let writer = self.writer.as_ref().expect("inputs come first");
        let Description { dispatch, memory, .. } = &mut self.description;

        for (allocation, memory) in dispatch.launch.allocations.iter_mut().zip(&*memory) {
            allocation.after = Some(store_snapshot(writer, side_queue, memory, &mut dispatch.unsupported)?);
        }
        dispatch.outputs_recorded = true;
        writer.commit(dispatch)?;

        log_stored("outputs", dispatch, writer);
        self.recorder.send(&Event::Finished { folder: name_of(writer) });
        Ok(())
    }

    /// Removes whatever has been written.
    pub fn discard(&self) {
        if let Some(writer) = &self.writer {
            writer.discard();
            debug!("removed {}", writer.folder().display());
            self.recorder.send(&Event::Discarded { folder: name_of(writer) });
        }
    }
}

fn store_history(writer: &Writer, earlier: &mut [Launch]) -> Result<()> {
    for allocation in earlier.iter_mut().flat_map(|launch| &mut launch.allocations) {
        if let Data::Bytes(bytes) = &allocation.before {
            allocation.before = Data::Chunks(writer.store(bytes)?);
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
) -> Result<Data> {
    let mut chunks = Vec::new();
    let snapshot = side_queue.read(memory, |window: &[u8]| {
        chunks.extend(writer.store(window)?);
        Ok(())
    })?;

    if snapshot == Snapshot::Freed {
        unsupported.push("the application freed memory that the kernel could reach, while it was captured".into());
        chunks = writer.store(&vec![0; memory.size()])?;
    }
    Ok(Data::Chunks(chunks))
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

fn name_of(writer: &Writer) -> String {
    writer.folder().file_name().unwrap_or_default().to_string_lossy().into()
}

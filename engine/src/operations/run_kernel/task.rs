//! The worker's side: makes a dispatch in memory, runs it, and writes what was asked for.

use super::request::{Request, Start};
use super::{from_capture, from_source};
use crate::basics::error::{Error, Result};
use crate::basics::path_bytes;
use crate::basics::warning::Warning;
use crate::formats::npy;
use crate::rules::bookmark::Bookmark;
use crate::rules::criteria::Rules;
use crate::run::outputs::Outputs;
use crate::types::resolver::Authority;
use crate::worker::devices::Devices;
use crate::worker::task::Task;
use clreplay_compare::Layout;
use clreplay_format::os::HOLDS_ANY_NAME;
use clreplay_format::portable::{is_portable_name, substitute_name};
use clreplay_format::{Capture, Data, Launch, Reader, Region, Side, Store};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

/// The start of one argument's memory after the run.
#[derive(Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct KernelOutput {
    pub name: String,
    /// The first elements, as text.
    pub elements: Vec<String>,
    /// How many elements there are in all.
    pub count: usize,
}

/// The options of a run. All its paths are absolute.
#[derive(Serialize, Deserialize)]
pub(crate) struct RunKernelTask {
    pub(super) request: Request,
    /// The capture to start from, if any.
    pub(super) from: Option<Bookmark>,
    pub(super) shown: usize,
    #[serde(with = "path_bytes")]
    pub(super) save: Option<PathBuf>,
    #[serde(with = "path_bytes")]
    pub(super) output: Option<PathBuf>,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Done {
    pub outputs: Vec<KernelOutput>,
    pub time: Duration,
    pub warnings: Vec<Warning>,
    pub notes: Vec<String>,
    /// The rules, as they suit the new arguments.
    pub rules: Rules,
}

impl Task for RunKernelTask {
    const NAME: &str = "run kernel";
    type Output = Done;

    fn perform(self, devices: &mut Devices) -> Result<Done> {
        let Start { device, mut prepared, mut capture, rules } = match &self.from {
            Some(bookmark) => from_capture::start(&self.request, bookmark, devices)?,
            None => from_source::start(&self.request, devices)?,
        };
        let reader = device.replayer.reader();
        let mut done = Done { warnings: prepared.warnings.clone(), notes: prepared.notes.clone(), ..Done::default() };
        let outputs = prepared.run()?;
        if let Some(overrun) = outputs.overruns.first() {
            return Err(out_of_bounds(&capture.dispatch.launch, overrun.allocation));
        }
        done.time = outputs.time().unwrap_or_default();

        let changed = record_outputs(&mut capture, reader, &outputs)?;
        if changed.is_empty() {
            done.warnings.push(Warning::NothingWritten);
        }
        let launch = &capture.dispatch.launch;
        for region in launch.regions() {
            let asked = rules.for_region(launch, &region).ty;
            let layout = device.comparer.types.layout(&capture.dispatch, &region, asked.as_ref(), Authority::Device)?;
            let name = launch.region_name(&region);
            let allocation = region.view.allocation;

            if changed.is_empty() || changed.contains(&allocation) {
                done.outputs.push(show(&name, &layout, &outputs, &region, self.shown)?);
            }
            if let Some(folder) = &self.save {
                let path = array_path(folder, &name);
                let content = capture.memory(allocation, Side::After)?;
                done.notes.extend(npy::write(&path, &layout, reader, content, region.view.range())?);
            }
        }
        if let Some(folder) = &self.output {
            Store::default().save(&capture, reader, folder)?;
        }
        Ok(Done { rules, ..done })
    }
}

fn array_path(folder: &Path, name: &str) -> PathBuf {
    let name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_") + ".npy";
    // On Windows, `aux.npy` is a device, and `a.npy` is `A.npy`.
    let can_have_its_name = HOLDS_ANY_NAME || (is_portable_name(&name) && !folder.join(&name).exists());
    folder.join(if can_have_its_name { name } else { substitute_name(&name) })
}

fn out_of_bounds(launch: &Launch, allocation: usize) -> Error {
    match launch.regions().iter().find(|region| region.view.allocation == allocation) {
        Some(region) => Error::Device(format!("{} of `{}`", Error::WritesOutOfBounds, launch.region_name(region))),
        None => Error::WritesOutOfBounds,
    }
}

/// Makes the outputs the capture's recorded ones, and returns the allocations that the kernel changed.
fn record_outputs(capture: &mut Capture, reader: &Reader, outputs: &Outputs) -> Result<Vec<usize>> {
    let mut changed = Vec::new();
    for (index, memory) in outputs.memory.iter().enumerate() {
        let is_unchanged = reader.verify(capture.memory(index, Side::Before)?)? == memory.hashes();
        let allocation = &mut capture.dispatch.launch.allocations[index];
        if is_unchanged {
            allocation.after = Some(allocation.before.clone());
        } else {
            allocation.after = Some(Data::Bytes(Arc::new(memory.read_all()?.into_owned())));
            changed.push(index);
        }
    }
    capture.dispatch.outputs_recorded = true;
    Ok(changed)
}

fn show(name: &str, layout: &Layout, outputs: &Outputs, region: &Region, most: usize) -> Result<KernelOutput> {
    let size = layout.element.size();
    let range = region.view.range();
    let count = range.len() / size;

    let first = outputs.memory[region.view.allocation].read(range.start..range.start + count.min(most) * size)?;
    let elements = first.chunks_exact(size).map(|one| layout.element.show(one)).collect();
    Ok(KernelOutput { name: name.into(), elements, count })
}

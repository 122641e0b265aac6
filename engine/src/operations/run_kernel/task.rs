//! The worker's side: makes a dispatch in memory, runs it, and writes what was asked for.

use crate::arguments::bind::bind_argument;
use crate::arguments::list::values_in_order;
use crate::arguments::parameter::Parameter;
use crate::basics::error::{Error, Result};
use crate::basics::path_bytes;
use crate::basics::warning::Warning;
use crate::formats::npy;
use crate::rules::source::SourceRule;
use crate::run::outputs::Outputs;
use crate::run::source::change_unit;
use crate::run::variant::Variant;
use crate::types::resolver::Authority;
use crate::worker::devices::{Devices, ReadyDevice};
use crate::worker::task::Task;
use clreplay_compare::{Layout, Type};
use clreplay_format::{
    Capture, Code, Data, DeviceRecord, Dispatch, Launch, Origin, Param, ParamKind, Program, Side, Store, WorkSizes,
    hash_chunks,
};
use clreplay_reflect::element_name;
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
    pub source: SourceRule,
    pub kernel: Option<String>,
    pub work: WorkSizes,
    pub args: Vec<(String, String)>,
    pub device: Option<String>,
    pub shown: usize,
    #[serde(with = "path_bytes")]
    pub save: Option<PathBuf>,
    #[serde(with = "path_bytes")]
    pub output: Option<PathBuf>,
    /// What the paths in `args` are relative to.
    #[serde(with = "path_bytes")]
    pub working_folder: PathBuf,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Done {
    pub outputs: Vec<KernelOutput>,
    pub time: Duration,
    pub warnings: Vec<Warning>,
    pub notes: Vec<String>,
}

impl Task for RunKernelTask {
    const NAME: &str = "run kernel";
    type Output = Done;

    fn perform(self, devices: &mut Devices) -> Result<Done> {
        let mut program = Program { options: String::new(), code: Code::Unknown };
        let mut done = Done { warnings: change_unit(&mut program, &self.source)?, ..Done::default() };
        let device = devices.open(self.device.as_deref(), &DeviceRecord::default())?;
        let reader = device.replayer.reader();
        let mut capture = Capture::new(Path::new(""), self.make_dispatch(device, program)?);

        // As a variant's, the user's own local size is never changed to fit.
        let variant = Variant { local: capture.dispatch.launch.work.local.clone(), ..Variant::default() };
        let mut prepared = device.prepare(&capture, &variant)?;
        done.warnings.append(&mut prepared.warnings);
        let outputs = prepared.run()?;
        done.time = outputs.time().unwrap_or_default();

        let changed = record_outputs(&mut capture.dispatch, &outputs)?;
        if changed.is_empty() {
            done.warnings.push(Warning::NothingWritten);
        }
        for region in capture.dispatch.launch.regions() {
            let layout = device.comparer.types.layout(&capture.dispatch, &region, None, Authority::Device)?;
            let name = capture.dispatch.launch.region_name(&region);
            let allocation = region.view.allocation;

            if changed.is_empty() || changed.contains(&allocation) {
                done.outputs.push(show(&name, &layout, &outputs.memory[allocation].read_all()?, self.shown));
            }
            if let Some(folder) = &self.save {
                let path = folder.join(name.replace(|c: char| !c.is_ascii_alphanumeric(), "_") + ".npy");
                let content = capture.memory(allocation, Side::After)?;
                done.notes.extend(npy::write(&path, &layout, reader, content, region.view.range())?);
            }
        }
        if let Some(folder) = &self.output {
            Store::default().save(&capture, reader, folder)?;
        }
        Ok(done)
    }
}

impl RunKernelTask {
    fn make_dispatch(&self, device: &ReadyDevice, program: Program) -> Result<Dispatch> {
        let kernel = choose_kernel(self.kernel.as_deref(), device.replayer.kernel_names(&program)?)?;
        let launch = Launch { kernel, work: self.work.clone(), args: Vec::new(), allocations: Vec::new() };
        let origin = Origin { application: "clreplay run".into(), ..Origin::of_this_tool() };
        let mut dispatch = Dispatch::new(origin, device.replayer.device().record.clone(), program, launch);
        let reflection = device.comparer.types.reflection(&dispatch);
        dispatch.program_variables = reflection.has_variables;
        dispatch.compiler = reflection.compiler().clone();

        let params = params_of(device, &dispatch)?;
        for (param, value) in params.iter().zip(values_in_order(&self.args, &params)?) {
            let parameter = Parameter {
                param,
                ty: element_type(device, &dispatch, param),
                folder: &self.working_folder,
                largest_allocation: device.replayer.device().limits.max_allocation,
            };
            bind_argument(&parameter, value, &mut dispatch.launch)?;
        }
        Ok(dispatch)
    }
}

fn choose_kernel(asked: Option<&str>, known: Vec<String>) -> Result<String> {
    match (asked, &known[..]) {
        (Some(name), _) if known.iter().any(|known| known == name) => Ok(name.into()),
        (Some(name), _) => Err(Error::NoSuchKernel { name: name.into(), known }),
        (None, [only]) => Ok(only.clone()),
        (None, _) => Err(Error::KernelNotChosen { known }),
    }
}

/// The kernel's parameters as the driver tells them, or else as the program does.
fn params_of(device: &ReadyDevice, dispatch: &Dispatch) -> Result<Vec<Param>> {
    let from_driver = device.replayer.params(&dispatch.program, &dispatch.launch.kernel)?;
    if let Some(params) = from_driver.into_iter().collect() {
        return Ok(params);
    }
    let reflection = device.comparer.types.reflection(dispatch);
    let kernel = reflection.kernel(&dispatch.launch.kernel).ok_or(Error::UnknownParameters)?;
    Ok(kernel.params.clone())
}

/// The type of a parameter's value, or of what it points to.
fn element_type(device: &ReadyDevice, dispatch: &Dispatch, param: &Param) -> Option<Type> {
    if matches!(param.kind, ParamKind::Image | ParamKind::Sampler) {
        return None;
    }
    device.comparer.types.resolve(dispatch, &element_name(param.type_name.as_ref()?), Authority::Device)
}

/// Makes the outputs the dispatch's recorded ones, and returns the allocations that the kernel changed.
fn record_outputs(dispatch: &mut Dispatch, outputs: &Outputs) -> Result<Vec<usize>> {
    let mut changed = Vec::new();
    for (index, (allocation, memory)) in dispatch.launch.allocations.iter_mut().zip(&outputs.memory).enumerate() {
        if matches!(&allocation.before, Data::Bytes(before) if hash_chunks(before) == memory.hashes()) {
            allocation.after = Some(allocation.before.clone());
        } else {
            allocation.after = Some(Data::Bytes(Arc::new(memory.read_all()?.into_owned())));
            changed.push(index);
        }
    }
    dispatch.outputs_recorded = true;
    Ok(changed)
}

fn show(name: &str, layout: &Layout, bytes: &[u8], most: usize) -> KernelOutput {
    let all = bytes.chunks_exact(layout.element.size());
    let count = all.len();
    KernelOutput { name: name.into(), elements: all.take(most).map(|one| layout.element.show(one)).collect(), count }
}

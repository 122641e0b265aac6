//! Runs a kernel that has no host program.

use super::arguments::Parameter;
use crate::exit::{Exit, Result, bad_input};
use crate::export;
use crate::launcher::OutputFolder;
use crate::rules::SourceRule;
use crate::worker::{Job, Workshop, paths};
use clreplay_compare::Layout;
use clreplay_format::{
    Capture, Code, Data, Dispatch, Launch, Origin, Param, Program, Side, Store, WorkSizes, hash_chunks,
};
use clreplay_replay::{Engine, Options};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RunKernel {
    pub source: SourceRule,
    pub kernel: Option<String>,
    pub work: WorkSizes,
    /// Each parameter's name or index, and its value.
    pub args: Vec<(String, String)>,
    pub device: Option<String>,
    #[serde(with = "paths")]
    pub working_folder: PathBuf,
    #[serde(with = "paths")]
    pub save: Option<PathBuf>,
    #[serde(with = "paths")]
    pub capture: Option<PathBuf>,
    /// The most elements to show of each output.
    pub shown: usize,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Ran {
    /// `name = [values]`, for each memory argument that the kernel changed, or for all if it changed none.
    pub outputs: Vec<String>,
    pub changed: bool,
    pub nanoseconds: u64,
    #[serde(with = "paths")]
    pub written: Vec<PathBuf>,
}

impl Job for RunKernel {
    type Output = Ran;

    fn run(self, workshop: &mut Workshop) -> Result<Ran> {
        let mut program = Program { options: String::new(), code: Code::Unknown };
        self.source.replace(&mut program)?;
        let engine = workshop.engine(self.device.as_deref(), &Default::default())?;
        let launch = Launch {
            kernel: self.kernel_name(&engine, &program)?,
            work: self.work.clone(),
            args: Vec::new(),
            allocations: Vec::new(),
        };
        let origin = Origin { application: "clreplay run".into(), ..Origin::of_this_tool() };
        let mut dispatch = Dispatch::new(origin, engine.device().record.clone(), program, launch);
        let types = &mut workshop.judge.types;
        let reflection = types.reflection(&dispatch);
        dispatch.program_variables = reflection.has_variables;
        let declared = reflection.kernel(&dispatch.launch.kernel).map(|kernel| kernel.params.clone());
        let params = engine
            .params(&dispatch.program, &dispatch.launch.kernel)?
            .into_iter()
            .collect::<Option<Vec<Param>>>()
            .or(declared);
        let params = params
            .ok_or(Exit::CannotReplay.because("neither the driver nor the program tells the kernel's parameters"))?;
        for (param, text) in params.iter().zip(self.values(&params)?) {
            let name = param.type_name.as_deref().map(clreplay_reflect::element_name).filter(|_| {
                !matches!(param.kind, clreplay_format::ParamKind::Image | clreplay_format::ParamKind::Sampler)
            });
            let ty = name.and_then(|name| types.resolve(&dispatch, &name, Some(&engine)));
            let largest_allocation = engine.device().limits.max_allocation;
            Parameter { param, ty, folder: &self.working_folder, largest_allocation }
                .bind(text, &mut dispatch.launch)?;
        }
        let mut replay = engine.prepare(Capture::new("".as_ref(), dispatch), Options::default())?;
        let nanoseconds = replay.run()?.as_nanos() as u64;
        let (mut capture, mut changed) = (replay.capture().clone(), Vec::new());
        for (index, memory) in capture.dispatch.launch.allocations.iter_mut().enumerate() {
            let same =
                matches!(&memory.before, Data::Bytes(before) if hash_chunks(before) == replay.chunk_hashes(index));
            memory.after =
                Some(if same { memory.before.clone() } else { Data::Bytes(Arc::new(replay.memory(index).into())) });
            changed.push(!same);
        }
        capture.dispatch.outputs_recorded = true;
        let mut ran = Ran { outputs: Vec::new(), changed: changed.contains(&true), nanoseconds, written: Vec::new() };
        for region in capture.dispatch.launch.regions() {
            let layout = types.layout(&capture.dispatch, &region, None, Some(&engine))?;
            let name = capture.dispatch.launch.region_name(&region);
            if changed[region.view.allocation] || !ran.changed {
                ran.outputs
                    .push(format!("{name} = {}", show(&layout, replay.memory(region.view.allocation), self.shown)));
            }
            if let Some(folder) = &self.save {
                let path = folder.join(format!("{}.npy", name.replace(|c: char| !c.is_ascii_alphanumeric(), "_")));
                export::npy::write(
                    &path,
                    &layout,
                    engine.reader(),
                    capture.memory(region.view.allocation, Side::After)?,
                    region.view.range(),
                )?;
                ran.written.push(path);
            }
        }
        if let Some(folder) = &self.capture {
            let mut output = OutputFolder::prepare(Some(folder), Some(true))?;
            output.make_room()?;
            ran.written.push(Workshop::uninterrupted(|| Store::default().save(&capture, engine.reader(), folder))?);
        }
        Ok(ran)
    }
}

impl RunKernel {
    fn kernel_name(&self, engine: &Engine, program: &Program) -> Result<String> {
        let names = engine.kernel_names(program)?;
        match (&self.kernel, &names[..]) {
            (Some(name), _) if names.contains(name) => Ok(name.clone()),
            (None, [only]) => Ok(only.clone()),
            (Some(name), _) => Err(Exit::NothingFound
                .because(format_args!("the program has no kernel `{name}`; it has: {}", names.join(", ")))),
            (None, _) => Err(bad_input(format_args!("choose a kernel with -k: {}", names.join(", ")))),
        }
    }

    /// The text for each parameter, in order.
    fn values(&self, params: &[Param]) -> Result<Vec<&str>> {
        let spell = |(index, param): (usize, &Param)| {
            format!("{} {}", param.type_name.as_deref().unwrap_or("?"), param.name.clone().unwrap_or(index.to_string()))
        };
        let signature = params.iter().enumerate().map(spell).collect::<Vec<_>>().join(", ");
        let wrong = |cause: String| bad_input(format_args!("{cause}\nthe kernel takes ({signature})"));
        let mut values = vec![None; params.len()];
        for (name, value) in &self.args {
            let index =
                (0..params.len()).find(|&index| name.parse() == Ok(index) || params[index].name.as_ref() == Some(name));
            let index = index.ok_or_else(|| wrong(format!("there is no argument `{name}`")))?;
            if values[index].replace(value.as_str()).is_some() {
                return Err(wrong(format!("the argument `{name}` is given twice")));
            }
        }
        let given = |(index, value): (usize, Option<_>)| {
            value.ok_or_else(|| wrong(format!("no --arg for `{}`", spell((index, &params[index])))))
        };
        values.into_iter().enumerate().map(given).collect()
    }
}

fn show(layout: &Layout, bytes: &[u8], most: usize) -> String {
    let elements = bytes.chunks_exact(layout.element.size());
    let more = (elements.len() > most).then(|| format!("... {} in all", elements.len()));
    format!(
        "[{}]",
        elements.take(most).map(|element| layout.element.show(element)).chain(more).collect::<Vec<_>>().join(", ")
    )
}

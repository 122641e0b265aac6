//! Programs, recorded as they are created and built: drivers do not give them back reliably.

use super::build::{Build, Builds, build_for};
use super::registry::Registry;
use crate::boundary::types::Handle;
use crate::log::debug;
use clreplay_format::{Code, Program, ProgramFile, SpecConstant, text};
use clreplay_reflect::{HeaderRules, HeaderSearch, options};
use std::path::Path;
use std::sync::Arc;

/// The live programs. A kernel counts as a reference, since its program can be had from it.
pub static PROGRAMS: Registry<ProgramRecord> = Registry::new();

#[derive(Clone)]
pub struct ProgramRecord {
    input: Arc<ProgramInput>,
    constants: Vec<SpecConstant>,
    builds: Builds,
}

/// What the application created a program from.
pub enum ProgramInput {
    Source {
        text: Vec<u8>,
        header_rules: HeaderRules,
    },
    Il(Vec<u8>),
    Binaries(Vec<DeviceBinary>),
    /// Other programs, or built-in kernels.
    Other,
}

pub struct DeviceBinary {
    pub device: Handle,
    pub bytes: Vec<u8>,
}

/// A program that `clCompileProgram` offers under a header's name.
pub struct HeaderProgram {
    pub name: String,
    pub program: Handle,
}

pub fn created(program: Handle, input: ProgramInput) {
    let mut record = ProgramRecord { input: Arc::new(input), constants: Vec::new(), builds: Vec::new() };
    if let ProgramInput::Binaries(_) = *record.input {
        // A binary can go into a link without any call to build it.
        record.builds = record.build(&[], "", Vec::new());
    }
    PROGRAMS.insert(program, record);
}

pub fn specialized(program: Handle, id: u32, value: &[u8]) {
    PROGRAMS.with(program, |record| {
        record.constants.retain(|constant| constant.id != id);
        record.constants.push(SpecConstant { id, value: value.into() });
    });
}

pub fn builds_of(program: Handle) -> Builds {
    PROGRAMS.with(program, |record| record.builds.clone()).unwrap_or_default()
}

pub fn set_builds(program: Handle, builds: Builds) {
    PROGRAMS.with(program, |record| record.builds = builds);
}

/// Records a build or a compilation before it starts, since its callback may already make kernels. Returns the
/// earlier builds, to be set again if it fails.
pub fn building(program: Handle, devices: &[Handle], options: &str, headers: &[HeaderProgram]) -> Option<Builds> {
    let record = PROGRAMS.get(program)?;
    let new_builds = record.build(devices, options, header_texts(headers));
    log_builds(program, &new_builds, options);

    let mut builds = record.builds.clone();
    builds.retain(|old| !new_builds.iter().any(|new| new.supersedes(old)));
    builds.extend(new_builds);
    set_builds(program, builds);
    Some(record.builds)
}

fn header_texts(headers: &[HeaderProgram]) -> Vec<(String, Vec<u8>)> {
    let mut texts = Vec::new();
    for header in headers {
        if let Some(record) = PROGRAMS.get(header.program)
            && let ProgramInput::Source { text, .. } = &*record.input
        {
            texts.push((header.name.clone(), text.clone()));
        }
    }
    texts
}

/// What a link of these inputs will be. Call it first, since the application may release them during the link.
pub fn linking(devices: &[Handle], options: &str, inputs: &[Handle]) -> Builds {
    let inputs: Vec<Builds> = inputs.iter().map(|&input| builds_of(input)).collect();
    if inputs.iter().all(|builds| builds.len() <= 1) {
        return vec![link(devices, options, &inputs)];
    }

    let mut named_devices: Vec<Handle> = inputs.iter().flatten().flat_map(|build| build.devices.clone()).collect();
    named_devices.sort_unstable();
    named_devices.dedup();
    named_devices.into_iter().map(|device| link(&[device], options, &inputs)).collect()
}

fn link(devices: &[Handle], options: &str, inputs: &[Builds]) -> Arc<Build> {
    let mut programs = Vec::new();
    let mut problems = Vec::new();
    for builds in inputs {
        let build = build_for(builds, devices).cloned().unwrap_or_else(Build::unknown);
        programs.push(build.program.clone());
        problems.extend_from_slice(&build.problems);
    }
    Build::new(devices, Program::linked(programs, options.into()), problems)
}

pub fn linked(program: Handle, builds: Builds) {
    if let Some(build) = builds.first() {
        log_builds(program, &builds, &build.program.options);
    }
    PROGRAMS.insert(program, ProgramRecord { input: Arc::new(ProgramInput::Other), constants: Vec::new(), builds });
}

fn log_builds(program: Handle, builds: &Builds, options: &str) {
    for build in builds {
        debug!("program {program:#x} is built from {build} with options `{options}`");
        for problem in &build.problems {
            debug!("program {program:#x} cannot be replayed: {problem}");
        }
    }
}

impl ProgramRecord {
    fn build(&self, devices: &[Handle], options: &str, embedded: Vec<(String, Vec<u8>)>) -> Builds {
        match &*self.input {
            ProgramInput::Source { text, header_rules } => {
                let folders = options::values(options, "-I").iter().map(|folder| text::to_path(folder)).collect();
                let search = HeaderSearch { embedded, folders, fallback: None };
                let gathered = header_rules.gather(text.clone(), options, &search, Some(Path::new(".")));
                vec![Build::new(devices, gathered.program, gathered.problems)]
            }
            ProgramInput::Il(module) => {
                let file = ProgramFile::new("kernel.spv", module.clone());
                vec![build_of_compiled(devices, options, Code::Spirv { file, constants: self.constants.clone() })]
            }
            ProgramInput::Binaries(binaries) => {
                let mut builds = Vec::new();
                for binary in binaries {
                    if devices.is_empty() || devices.contains(&binary.device) {
                        let file = ProgramFile::new("kernel.bin", binary.bytes.clone());
                        builds.push(build_of_compiled(&[binary.device], options, Code::Binary(file)));
                    }
                }
                builds
            }
            ProgramInput::Other => Vec::new(),
        }
    }
}

/// A build of code that reads no files, so the options that name paths are left out.
fn build_of_compiled(devices: &[Handle], options: &str, code: Code) -> Arc<Build> {
    let options = options::without(options, |option| matches!(option.flag.as_str(), "-I" | "-s"));
    Build::new(devices, Program { options, code }, Vec::new())
}

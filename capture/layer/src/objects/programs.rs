//! Programs, recorded as they are created and built: drivers do not give them back reliably.

use super::build::{Build, Builds, build_for};
use super::registry::Registry;
use crate::boundary::program as driver;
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
    /// The sizes of its binaries, as the application was last told them. Asking the driver could make it compile.
    binary_sizes: Vec<usize>,
    /// Whether a rebuild has failed, which may still have replaced the binaries of some devices.
    has_failed_rebuild: bool,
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
    /// The program that made the binary if that is known, or else the binary itself.
    pub program: Program,
}

/// A binary that the driver hands to the application.
pub struct BuiltBinary {
    /// Its position among the program's devices.
    pub index: usize,
    pub size: usize,
    pub build: Arc<Build>,
}

/// A program that `clCompileProgram` offers under a header's name.
pub struct HeaderProgram {
    pub name: String,
    pub program: Handle,
}

pub fn created(program: Handle, input: ProgramInput) {
    let mut record = ProgramRecord::new(input, Vec::new());
    if let ProgramInput::Binaries(binaries) = &*record.input {
        // A binary can go into a link without any call to build it.
        record.builds = binaries.iter().map(DeviceBinary::as_loaded).collect();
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

pub fn told_binary_sizes(program: Handle, sizes: &[usize]) {
    PROGRAMS.with(program, |record| record.binary_sizes = sizes.into());
}

/// Those of a program's binaries whose size and build are certain.
pub fn built_binaries(program: Handle) -> Vec<BuiltBinary> {
    let Some(record) = PROGRAMS.get(program) else { return Vec::new() };
    let devices = driver::devices(program);
    if record.has_failed_rebuild || devices.len() != record.binary_sizes.len() {
        return Vec::new();
    }

    let mut binaries = Vec::new();
    for (index, (device, size)) in devices.into_iter().zip(record.binary_sizes).enumerate() {
        let build = record.builds.iter().rfind(|build| build.devices.is_empty() || build.devices.contains(&device));
        if let Some(build) = build
            && size > 0
            && !driver::has_build_error(program, device)
        {
            binaries.push(BuiltBinary { index, size, build: Arc::clone(build) });
        }
    }
    binaries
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
    PROGRAMS.with(program, |record| {
        record.builds = builds;
        record.binary_sizes.clear();
    });
    Some(record.builds)
}

pub fn build_failed(program: Handle, earlier: Builds) {
    PROGRAMS.with(program, |record| {
        record.has_failed_rebuild |= !earlier.is_empty();
        record.builds = earlier;
    });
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
    PROGRAMS.insert(program, ProgramRecord::new(ProgramInput::Other, builds));
}

fn log_builds(program: Handle, builds: &Builds, options: &str) {
    for build in builds {
        debug!("program {program:#x} is built from {build} with options `{options}`");
        for problem in &build.problems {
            debug!("program {program:#x} cannot be replayed: {problem}");
        }
    }
}

impl DeviceBinary {
    fn as_loaded(&self) -> Arc<Build> {
        Build::new(&[self.device], self.program.clone(), Vec::new())
    }

    fn built_with(&self, options: &str) -> Arc<Build> {
        if let Code::Binary(_) = self.program.code {
            return build_of_compiled(&[self.device], options, self.program.code.clone());
        }

        // An origin keeps its own options: a `-D` among these would change a source, and does nothing to its binary.
        let is_library = options::parse(&self.program.options).iter().any(|option| option.flag == "-create-library");
        if is_library {
            let executable = Program::linked(vec![self.program.clone()], String::new());
            return Build::new(&[self.device], executable, Vec::new());
        }
        self.as_loaded()
    }
}

impl ProgramRecord {
    fn new(input: ProgramInput, builds: Builds) -> Self {
        Self {
            input: Arc::new(input),
            constants: Vec::new(),
            builds,
            binary_sizes: Vec::new(),
            has_failed_rebuild: false,
        }
    }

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
                        builds.push(binary.built_with(options));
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

//! Programs, recorded as they are created and built: drivers do not give them back reliably.

use crate::boundary::{Handle, driver};
use crate::recorder::Recorder;
use crate::registry::Registry;
use clreplay_format::{Code, DeviceRecord, Hash, Launch, Program, ProgramFile, SpecConstant, os};
use clreplay_reflect::{HeaderSearch, Reflection, gather_headers, options};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};

/// A kernel counts as a reference, since its program can be had from it.
pub static PROGRAMS: Registry<ProgramRecord> = Registry::new();

#[derive(Clone)]
pub struct ProgramRecord {
    origin: Arc<Origin>,
    constants: Vec<SpecConstant>,
    pub builds: Builds,
}

pub enum Origin {
    Source(Vec<u8>),
    Il(Vec<u8>),
    Binaries(Vec<(Handle, Vec<u8>)>),
    /// Linked, or made of built-in kernels.
    Other,
}

/// The latest last. Devices can have different options or binaries.
pub type Builds = Vec<Arc<Build>>;

/// A program as one call built it.
pub struct Build {
    /// Empty for all the devices of the context.
    devices: Vec<Handle>,
    pub program: Program,
    pub problems: Vec<String>,
    identity: OnceLock<Hash>,
    reflection: OnceLock<Reflection>,
    pub variables: OnceLock<Option<Variables>>,
}

/// The program has variables that outlive a dispatch, so every dispatch is an input of the later ones.
pub struct Variables {
    /// False where only a driver's size for a binary suggests it, which may count constants too.
    pub certain: bool,
    /// None once it has grown too long.
    pub history: Mutex<Option<Vec<Launch>>>,
}

impl Build {
    pub fn new(devices: &[Handle], program: Program, problems: Vec<String>) -> Arc<Self> {
        let (identity, reflection, variables) = Default::default();
        Arc::new(Self { devices: devices.into(), program, problems, identity, reflection, variables })
    }

    pub fn unknown() -> Arc<Self> {
        Self::new(&[], Program { options: String::new(), code: Code::Unknown }, Vec::new())
    }

    pub fn identity(&self) -> Hash {
        *self.identity.get_or_init(|| self.program.identity())
    }

    pub fn reflection(&self, device: &DeviceRecord) -> &Reflection {
        self.reflection.get_or_init(|| Reflection::of(&self.program, device))
    }

    pub fn variables(&self) -> Option<&Variables> {
        self.variables.get()?.as_ref()
    }

    /// Looks for program-scope variables, if a kernel of this program may be captured.
    pub fn find_variables(&self, recorder: &Recorder, program: Handle) {
        self.variables.get_or_init(|| {
            let modern = |unit: &&Program| unit.source().is_none() || options::language_version(&unit.options) >= 200;
            if !recorder.is_capturing() || !self.program.units().iter().any(modern) {
                return None;
            }
            driver::kernel_names(program).iter().find(|name| recorder.selector.wants(name))?;
            let device = *self.devices.first().or(driver::program_devices(program).first())?;
            let certain = self.reflection(&driver::device_record(device)).has_variables;
            let suspected = || self.program.has_binary() && driver::program_variable_size(program, device) > 0;
            (certain || suspected()).then(|| Variables { certain, history: Mutex::new(Some(Vec::new())) })
        });
    }
}

/// `lineage` is a device and then its parents, or empty if it does not matter.
pub fn build_for<'a>(builds: &'a Builds, lineage: &[Handle]) -> Option<&'a Arc<Build>> {
    let named = lineage.iter().find_map(|device| builds.iter().rfind(|build| build.devices.contains(device)));
    named.or_else(|| builds.iter().rfind(|build| build.devices.is_empty())).or(builds.last())
}

pub fn created(program: Handle, origin: Origin) {
    let mut record = ProgramRecord { origin: Arc::new(origin), constants: Vec::new(), builds: Vec::new() };
    if let Origin::Binaries(_) = *record.origin {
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

/// Records a build or a compilation before it starts, since its callback may already make kernels. Returns what
/// to [`restore`] if it fails.
pub fn building(program: Handle, devices: &[Handle], options: &str, headers: &[(String, Handle)]) -> Option<Builds> {
    let record = PROGRAMS.get(program)?;
    let embedded = headers.iter().filter_map(|(name, header)| match &*PROGRAMS.get(*header)?.origin {
        Origin::Source(text) => Some((name.clone(), text.clone())),
        _ => None,
    });
    let new = record.build(devices, options, embedded.collect());
    let superseded = |old: &Build| {
        let covers = |new: &Build| !old.devices.is_empty() && old.devices.iter().all(|d| new.devices.contains(d));
        new.iter().any(|new| new.devices.is_empty() || covers(new))
    };
    let kept = record.builds.iter().filter(|old| !superseded(old));
    restore(program, kept.chain(&new).cloned().collect());
    Some(record.builds)
}

pub fn restore(program: Handle, builds: Builds) {
    PROGRAMS.with(program, |record| record.builds = builds);
}

/// What a link of these inputs is, taken before the application can release them.
pub fn linking(devices: &[Handle], options: &str, inputs: &[Handle]) -> Builds {
    let inputs: Vec<Builds> =
        inputs.iter().map(|&input| PROGRAMS.get(input).map_or(Vec::new(), |r| r.builds)).collect();
    let link = |devices: &[Handle]| {
        let chosen = |builds| build_for(builds, devices).cloned().unwrap_or_else(Build::unknown);
        let builds: Builds = inputs.iter().map(chosen).collect();
        let program = Program::linked(builds.iter().map(|build| build.program.clone()).collect(), options.into());
        Build::new(devices, program, builds.iter().flat_map(|build| build.problems.clone()).collect())
    };
    let mut named: Vec<Handle> = inputs.iter().flatten().flat_map(|build| build.devices.clone()).collect();
    named.sort_unstable();
    named.dedup();
    match inputs.iter().any(|builds| builds.len() > 1) {
        true => named.chunks(1).map(link).collect(),
        false => vec![link(devices)],
    }
}

pub fn linked(program: Handle, builds: Builds) {
    PROGRAMS.insert(program, ProgramRecord { origin: Arc::new(Origin::Other), constants: Vec::new(), builds });
}

impl ProgramRecord {
    fn build(&self, devices: &[Handle], options: &str, embedded: Vec<(String, Vec<u8>)>) -> Builds {
        let without_paths = || options::without(options, |option| matches!(option.flag.as_str(), "-I" | "-s"));
        let plain =
            |devices: &[Handle], code| Build::new(devices, Program { options: without_paths(), code }, Vec::new());
        match &*self.origin {
            Origin::Source(text) => {
                // Compilers also look in the working folder, and do so first.
                let named =
                    options::values(options, "-I").into_iter().map(|folder| os::path_from_bytes(folder.as_bytes()));
                let folders = [PathBuf::from(".")].into_iter().chain(named).collect();
                let search = HeaderSearch { embedded, folders, fallback: None };
                let gathered = gather_headers(text.clone(), options, &search);
                vec![Build::new(devices, gathered.program, gathered.problems)]
            }
            Origin::Il(module) => {
                let file = ProgramFile::new("kernel.spv", module.clone());
                vec![plain(devices, Code::Spirv { file, constants: self.constants.clone() })]
            }
            Origin::Binaries(binaries) => {
                let built = binaries.iter().filter(|(device, _)| devices.is_empty() || devices.contains(device));
                built
                    .map(|(device, bytes)| {
                        plain(&[*device], Code::Binary(ProgramFile::new("kernel.bin", bytes.clone())))
                    })
                    .collect()
            }
            Origin::Other => Vec::new(),
        }
    }
}

//! What one call built of a program.

use crate::boundary::device;
use crate::boundary::types::Handle;
use crate::log::debug;
use crate::panics::lock;
use clreplay_format::{Code, DeviceRecord, Hash, Launch, Program};
use clreplay_reflect::probe::MacroProbe;
use clreplay_reflect::{Reflection, options};
use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, Mutex, OnceLock};

/// A program's builds, the latest last. Devices can have different options or binaries.
pub type Builds = Vec<Arc<Build>>;

/// The options that make a compiler read files which are not recorded.
const UNRECORDED_FILES: [&str; 6] = ["-include", "--include", "-imacros", "-isystem", "-iquote", "-idirafter"];

/// What the devices' compilers have answered. The programs of one application tend to ask the same.
static ANSWERS: Mutex<Vec<Answer>> = Mutex::new(Vec::new());

struct Answer {
    device: DeviceRecord,
    probe: MacroProbe,
    kernels: Vec<String>,
}

/// A program as one call built it.
pub struct Build {
    /// The devices that it is for. Empty stands for all those of the context.
    pub devices: Vec<Handle>,
    pub program: Program,
    /// Why the program cannot be replayed.
    pub problems: Vec<String>,
    /// Its program-scope variables, once they have been looked for.
    pub variables: OnceLock<Option<ProgramVariables>>,
    identity: OnceLock<Hash>,
    /// What it declares on each device.
    reflections: Mutex<BTreeMap<Handle, Arc<Reflection>>>,
}

/// Variables that outlive a dispatch, and so make every dispatch an input of the later ones.
pub struct ProgramVariables {
    /// Whether the code shows them. Otherwise only a driver's size for a binary does, which may count constants too.
    pub certain: bool,
    /// The program's dispatches so far, or None once they have grown too many.
    pub history: Mutex<Option<Vec<Launch>>>,
}

impl Build {
    pub fn new(devices: &[Handle], program: Program, problems: Vec<String>) -> Arc<Self> {
        Arc::new(Self {
            devices: devices.into(),
            program,
            problems,
            variables: OnceLock::new(),
            identity: OnceLock::new(),
            reflections: Mutex::default(),
        })
    }

    /// A build whose code the layer has not seen.
    pub fn unknown() -> Arc<Self> {
        Self::new(&[], Program { options: String::new(), code: Code::Unknown }, Vec::new())
    }

    pub fn identity(&self) -> Hash {
        *self.identity.get_or_init(|| self.program.identity())
    }

    /// What it declares on a device, without asking the compiler anything.
    pub fn reflection_so_far(&self, device: Handle) -> Arc<Reflection> {
        if let Some(known) = lock(&self.reflections).get(&device) {
            return Arc::clone(known);
        }
        let reflection = Reflection::of(&self.program, &device::describe(device));
        Arc::clone(lock(&self.reflections).entry(device).or_insert(Arc::new(reflection)))
    }

    /// What it declares on a device. If that hangs on the compiler's own macros, it costs a small build to ask for them.
    pub fn settled_reflection(&self, program: Handle, device: Handle, record: &DeviceRecord) -> Arc<Reflection> {
        let so_far = self.reflection_so_far(device);
        let Some(settled) = so_far.settled(&self.program, record, |probe| ask(program, device, record, probe)) else {
            return so_far;
        };

        let settled = Arc::new(settled);
        lock(&self.reflections).insert(device, Arc::clone(&settled));
        settled
    }

    pub fn variables(&self) -> Option<&ProgramVariables> {
        self.variables.get()?.as_ref()
    }

    /// Whether all of it is recorded, as source or SPIR-V. Otherwise its binary makes the better capture.
    pub fn is_portable(&self) -> bool {
        self.problems.is_empty() && self.program.units().into_iter().all(is_portable_unit)
    }

    /// Whether this build leaves no device to an older one.
    pub fn supersedes(&self, older: &Self) -> bool {
        if self.devices.is_empty() {
            return true;
        }
        !older.devices.is_empty() && older.devices.iter().all(|device| self.devices.contains(device))
    }
}

/// What the build is made of, for the log.
impl fmt::Display for Build {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.program.code {
            Code::Source(source) => write!(f, "source (headers: {})", source.headers.len()),
            Code::Spirv { constants, .. } => write!(f, "SPIR-V (specialization constants: {})", constants.len()),
            Code::Binary(_) => f.write_str("a device binary"),
            Code::Linked(inputs) => write!(f, "other programs (inputs: {})", inputs.len()),
            Code::Unknown => f.write_str("unknown code"),
        }
    }
}

fn is_portable_unit(unit: &Program) -> bool {
    let names_files = |flag: &str| UNRECORDED_FILES.iter().any(|start| flag.starts_with(start));
    match unit.code {
        Code::Source(_) => !options::parse(&unit.options).iter().any(|option| names_files(&option.flag)),
        Code::Spirv { .. } => true,
        _ => false,
    }
}

/// The kernels that a probe has on a device. No lock is held while it is built.
fn ask(program: Handle, device: Handle, record: &DeviceRecord, probe: &MacroProbe) -> Vec<String> {
    if let Some(answer) = lock(&ANSWERS).iter().find(|answer| answer.device == *record && answer.probe == *probe) {
        return answer.kernels.clone();
    }

    let kernels = device::kernels_of_probe(device, program, probe).unwrap_or_default();
    let outcome = if kernels.is_empty() { "did not answer" } else { "answered" };
    debug!("program {program:#x} depends on the compiler's own macros; it was asked, and {outcome}");

    lock(&ANSWERS).push(Answer { device: record.clone(), probe: probe.clone(), kernels: kernels.clone() });
    kernels
}

/// The build that a device runs. `lineage` is the device and then its parents, or empty if it does not matter.
pub fn build_for<'a>(builds: &'a Builds, lineage: &[Handle]) -> Option<&'a Arc<Build>> {
    for device in lineage {
        if let Some(build) = builds.iter().rfind(|build| build.devices.contains(device)) {
            return Some(build);
        }
    }
    builds.iter().rfind(|build| build.devices.is_empty()).or(builds.last())
}

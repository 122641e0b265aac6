//! A dispatch, with where it came from and the device that it ran on.

use super::allocation::View;
use super::compiler::Compiler;
use super::launch::Launch;
use super::program::{Program, ProgramFile};
use crate::chunk::Data;
use serde::{Deserialize, Serialize};
use std::ops::Not;

/// The version of the manifests that this clreplay writes.
pub const FORMAT_VERSION: u32 = 2;

/// One run of a kernel, with everything that it takes to repeat it.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dispatch {
    pub version: u32,
    /// Whether the kernel has finished and its memory is stored.
    pub outputs_recorded: bool,
    pub origin: Origin,
    pub device: DeviceRecord,
    /// Why a replay would not be faithful.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unsupported: Vec<String>,
    pub program: Program,
    /// Other forms of the same program, best first. Only Intel's dumps have them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub alternatives: Vec<Program>,
    pub launch: Launch,
    /// Whether the program has program-scope variables, so that each run needs a fresh build.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub program_variables: bool,
    /// The dispatches that may have set those variables, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub earlier: Vec<Launch>,
    /// The memory of `launch` that nothing had written since it was allocated. None if that was not recorded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unwritten: Option<Vec<View>>,
    #[serde(default, skip_serializing_if = "Compiler::is_unknown")]
    pub compiler: Compiler,
    /// Its number among the dispatches of its kernel's name in the process, from 0. Other kernels do not shift it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub occurrence: Option<u64>,
    /// Whether it was selected by number or count, so that its kernel may have run with work sizes that no capture has.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub narrow_selection: bool,
    /// The most work-items in a group that the application was told of, if `--max-group-size` set that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_group_size: Option<u64>,
    /// The hashes of those of its files that were edited in the capture and then accepted. It may be their only home.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub accepted_edits: Vec<String>,
    /// Where and how it fails, if `clreplay reduce` has made it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reproducer: Option<Reproducer>,
    /// The program as it was before any edit. A writer fills this in where it is None.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub original: Option<Original>,
}

/// The failure that a dispatch was made to show.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reproducer {
    pub fails_on: DeviceRecord,
    /// What gave the recorded outputs, in words. None if no reference did.
    pub reference: Option<String>,
    /// What went wrong, line by line.
    pub symptoms: Vec<String>,
    /// Why the driver may be within its rights.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub doubts: Vec<String>,
    /// Whether it fails by a write that only guard zones show.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub needs_guard: bool,
}

/// A stored copy of a program; see [`Capture::original_program`](crate::Capture::original_program).
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Original {
    pub size: u64,
    pub data: Data,
}

impl Dispatch {
    pub fn new(origin: Origin, device: DeviceRecord, program: Program, launch: Launch) -> Self {
        Self {
            version: FORMAT_VERSION,
            outputs_recorded: false,
            origin,
            device,
            unsupported: Vec::new(),
            program,
            alternatives: Vec::new(),
            launch,
            program_variables: false,
            earlier: Vec::new(),
            unwritten: None,
            compiler: Compiler::default(),
            occurrence: None,
            narrow_selection: false,
            max_group_size: None,
            accepted_edits: Vec::new(),
            reproducer: None,
            original: None,
        }
    }

    /// The program, and then its alternatives.
    pub fn programs(&self) -> impl Iterator<Item = &Program> {
        [&self.program].into_iter().chain(&self.alternatives)
    }

    pub(crate) fn programs_mut(&mut self) -> impl Iterator<Item = &mut Program> {
        [&mut self.program].into_iter().chain(&mut self.alternatives)
    }

    /// The files of its program and of the alternatives.
    pub fn program_files_mut(&mut self) -> Vec<&mut ProgramFile> {
        self.programs_mut().flat_map(Program::units_mut).flat_map(Program::own_files_mut).collect()
    }

    /// The files of every form of the program.
    pub(crate) fn program_files(&self) -> Vec<&ProgramFile> {
        self.programs().flat_map(Program::files).collect()
    }

    /// Whether clreplay has written a file with this content here, so that it is nobody's work.
    pub(crate) fn has_unedited(&self, file: &ProgramFile) -> bool {
        let is_listed = self.program_files().iter().any(|listed| listed.blake3 == file.blake3);
        is_listed && !self.accepted_edits.contains(&file.blake3)
    }

    /// The earlier launches, and then the captured one.
    pub fn launches(&self) -> impl Iterator<Item = &Launch> {
        self.earlier.iter().chain([&self.launch])
    }

    pub fn launches_mut(&mut self) -> impl Iterator<Item = &mut Launch> {
        self.earlier.iter_mut().chain([&mut self.launch])
    }

    /// Every piece of stored data, with its size: the recorded memory, and the original program.
    pub fn data(&self) -> impl Iterator<Item = (&Data, u64)> {
        let allocations = self.launches().flat_map(|launch| &launch.allocations);
        let memory = allocations.flat_map(|memory| memory.data().map(|data| (data, memory.size)));
        memory.chain(self.original.iter().map(|original| (&original.data, original.size)))
    }
}

/// Where a capture came from. It holds no path and no environment: people send captures to strangers.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Origin {
    pub tool: String,
    /// The executable's file name.
    pub application: String,
    /// A name that tells the processes of one run apart. Empty for the first.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub process: String,
    /// Its number among the kernel dispatches of the process, from 0.
    pub dispatch: u64,
    /// The number that Intel's Intercept Layer gives this dispatch. It counts transfers too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub intel_enqueue: Option<u64>,
    pub zero_filled: bool,
    pub caches_disabled: bool,
    /// Whether it was read or imported from Intel's layout.
    #[serde(skip_serializing_if = "Not::not")]
    pub intel_dump: bool,
    /// Whether the outputs come from `clreplay accept`, not from the application.
    #[serde(skip_serializing_if = "Not::not")]
    pub accepted: bool,
}

impl Origin {
    pub fn of_this_tool() -> Self {
        Self { tool: concat!("clreplay ", env!("CARGO_PKG_VERSION")).into(), ..Self::default() }
    }
}

/// The device that produced the outputs. All empty when that is not known.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct DeviceRecord {
    pub name: String,
    pub platform: String,
    pub vendor: String,
    pub driver: String,
    pub version: String,
    pub address_bits: u32,
    pub extensions: String,
}

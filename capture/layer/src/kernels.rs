//! Kernels, with their arguments as the application last set them.

use crate::boundary::{Handle, driver};
use crate::programs::{self, Build, Builds, PROGRAMS};
use crate::recorder::Recorder;
use crate::registry::Registry;
use crate::selection::Tally;
use clreplay_format::WorkSizes;
use std::collections::BTreeSet;
use std::sync::Arc;

pub static KERNELS: Registry<Kernel> = Registry::new();

#[derive(Clone)]
pub struct Kernel {
    pub handle: Handle,
    pub program: Handle,
    pub tally: &'static Tally,
    pub args: Vec<RawArg>,
    pub reach: Reach,
    /// Answers `--unique` for repeated dispatches without a shared lock.
    pub sizes_seen: BTreeSet<Sizes>,
    /// Never empty.
    builds: Builds,
}

/// An argument as it was passed. What it means is worked out only if a dispatch is captured.
#[derive(Clone, Default)]
pub enum RawArg {
    #[default]
    Unset,
    Bytes(Vec<u8>),
    /// A size without a value: local memory, or a NULL buffer.
    Size(usize),
    Pointer(usize),
}

/// What `clSetKernelExecInfo` said that the kernel may reach.
#[derive(Clone, Default)]
pub struct Reach {
    pub svm_pointers: Vec<usize>,
    pub usm_pointers: Vec<usize>,
    pub all_host_usm: bool,
    pub all_device_usm: bool,
    pub all_shared_usm: bool,
    pub system_memory: bool,
    pub device_addresses: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Sizes {
    pub dimensions: usize,
    pub global: [usize; 3],
    pub local: Option<[usize; 3]>,
    pub offset: Option<[usize; 3]>,
}

impl Sizes {
    pub const TASK: Self = Self { dimensions: 1, global: [1, 0, 0], local: Some([1, 0, 0]), offset: None };

    /// OpenCL 2.1 accepts such a dispatch, and does nothing.
    pub fn is_empty(&self) -> bool {
        self.global[..self.dimensions].contains(&0)
    }

    pub fn without_offset(&self) -> Self {
        Self { offset: None, ..*self }
    }

    pub fn work(&self) -> WorkSizes {
        let list = |sizes: [usize; 3]| sizes[..self.dimensions].iter().map(|&size| size as u64).collect();
        WorkSizes { global: list(self.global), local: self.local.map(list), offset: self.offset.map(list) }
    }
}

impl Kernel {
    /// Whether [`Self::build_for`] needs to know the device.
    pub fn has_several_builds(&self) -> bool {
        self.builds.len() > 1
    }

    pub fn build_for(&self, device: &[Handle]) -> &Arc<Build> {
        programs::build_for(&self.builds, device).expect("a kernel has a build")
    }

    pub fn set(&mut self, index: u32, value: RawArg) {
        if let Some(arg) = self.args.get_mut(index as usize) {
            *arg = value;
        }
    }

    /// Allocates nothing when an argument is set again.
    pub fn set_bytes(&mut self, index: u32, bytes: &[u8]) {
        match self.args.get_mut(index as usize) {
            Some(RawArg::Bytes(old)) => bytes.clone_into(old),
            _ => self.set(index, RawArg::Bytes(bytes.into())),
        }
    }

    /// The state that a capture needs.
    pub fn frozen(&self) -> Box<Self> {
        let (args, reach, builds) = (self.args.clone(), self.reach.clone(), self.builds.clone());
        Box::new(Self { args, reach, builds, sizes_seen: BTreeSet::new(), ..*self })
    }
}

pub fn created(recorder: &Recorder, handle: Handle, program: Handle) {
    let builds = PROGRAMS.get(program).map(|record| record.builds).filter(|builds| !builds.is_empty());
    let builds = builds.unwrap_or_else(|| vec![Build::unknown()]);
    builds.iter().for_each(|build| build.find_variables(recorder, program));
    let tally = recorder.selector.tally(driver::kernel_name(handle));
    let args = vec![RawArg::Unset; driver::argument_count(handle)];
    insert(Kernel { handle, program, tally, args, reach: Reach::default(), sizes_seen: BTreeSet::new(), builds });
}

pub fn cloned(handle: Handle, original: Handle) {
    KERNELS.get(original).into_iter().for_each(|original| insert(Kernel { handle, ..original }));
}

fn insert(kernel: Kernel) {
    PROGRAMS.retain(kernel.program);
    crate::passed_over::forget_all();
    KERNELS.insert(kernel.handle, kernel);
}

pub fn releasing(handle: Handle) {
    KERNELS.release(handle).and_then(|kernel| PROGRAMS.release(kernel.program));
}

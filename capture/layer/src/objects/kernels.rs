//! Kernels, with their arguments as the application last set them.

use super::build::{Build, Builds, build_for};
use super::exec_info::IndirectAccess;
use super::nd_range::NdRange;
use super::programs::PROGRAMS;
use super::registry::Registry;
use crate::boundary::types::Handle;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64};

pub static KERNELS: Registry<KernelRecord> = Registry::new();

/// What the layer knows of one kernel object.
#[derive(Clone)]
pub struct KernelRecord {
    pub handle: Handle,
    pub program: Handle,
    pub name: &'static KernelName,
    pub args: Vec<RawArg>,
    /// The vendor's function that last set an argument. It counts while that argument is [`RawArg::Unset`].
    pub unmodelled_setters: BTreeMap<usize, &'static str>,
    pub indirect_access: IndirectAccess,
    /// The ranges that it has run with. They answer `--unique` for repeated dispatches without a shared lock.
    pub ranges_seen: BTreeSet<NdRange>,
    /// Its program's builds, of which there is at least one.
    builds: Builds,
}

/// What all the kernels of one name share in this process. It is never freed, so that sharing it is cheap.
pub struct KernelName {
    pub text: String,
    /// Whether the user's patterns match it.
    pub wanted: bool,
    /// Whether the launcher has been told that it ran.
    pub announced: AtomicBool,
    /// How many of its dispatches count towards `--skip` and `--count`.
    pub matched: AtomicU64,
}

/// An argument as it was passed. What it means is worked out only if a dispatch is captured.
#[derive(Clone)]
pub enum RawArg {
    Unset,
    Bytes(Vec<u8>),
    /// A size without a value: local memory, or a NULL buffer.
    Size(usize),
    Pointer(usize),
}

impl RawArg {
    /// Its value, if that has the size of a handle.
    pub fn as_handle(&self) -> Option<Handle> {
        let Self::Bytes(bytes) = self else { return None };
        Some(Handle::from_ne_bytes(bytes.as_slice().try_into().ok()?))
    }
}

impl KernelRecord {
    pub fn new(handle: Handle, program: Handle, name: &'static KernelName, arg_count: usize, builds: Builds) -> Self {
        Self {
            handle,
            program,
            name,
            args: vec![RawArg::Unset; arg_count],
            unmodelled_setters: BTreeMap::new(),
            indirect_access: IndirectAccess::default(),
            ranges_seen: BTreeSet::new(),
            builds,
        }
    }

    /// Whether [`Self::build_for`] needs to know the device.
    pub fn has_several_builds(&self) -> bool {
        self.builds.len() > 1
    }

    pub fn build_for(&self, lineage: &[Handle]) -> &Arc<Build> {
        build_for(&self.builds, lineage).expect("a kernel has a build")
    }

    pub fn set(&mut self, index: u32, value: RawArg) {
        if let Some(arg) = self.args.get_mut(index as usize) {
            *arg = value;
        }
    }

    /// Sets an argument to a value. Setting it again allocates nothing.
    pub fn set_bytes(&mut self, index: u32, bytes: &[u8]) {
        match self.args.get_mut(index as usize) {
            Some(RawArg::Bytes(old)) => bytes.clone_into(old),
            _ => self.set(index, RawArg::Bytes(bytes.into())),
        }
    }

    /// A copy of the state that a capture needs.
    pub fn frozen(&self) -> Box<Self> {
        Box::new(Self {
            args: self.args.clone(),
            unmodelled_setters: self.unmodelled_setters.clone(),
            indirect_access: self.indirect_access.clone(),
            ranges_seen: BTreeSet::new(),
            builds: self.builds.clone(),
            ..*self
        })
    }
}

pub fn insert(kernel: KernelRecord) {
    PROGRAMS.retain(kernel.program);
    KERNELS.insert(kernel.handle, kernel);
}

pub fn releasing(handle: Handle) {
    if let Some(kernel) = KERNELS.release(handle) {
        PROGRAMS.release(kernel.program);
    }
}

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
    /// The ranges with which it has nothing new to offer. They answer `--unique` without a shared lock.
    pub settled_ranges: BTreeSet<NdRange>,
    /// The arguments whose change unsettles those ranges, by their indices.
    pub watched_args: BTreeMap<usize, ArgWatch>,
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
    /// Whether the launcher has been told that a dispatch with other by-value arguments was passed over.
    pub has_other_values: AtomicBool,
    /// How many dispatches it has had, if it is wanted.
    pub dispatches: AtomicU64,
    /// How many of its dispatches count towards `--skip` and `--count`.
    pub matched: AtomicU64,
}

impl KernelName {
    pub const fn new(text: String, wanted: bool) -> Self {
        Self {
            text,
            wanted,
            announced: AtomicBool::new(false),
            has_other_values: AtomicBool::new(false),
            dispatches: AtomicU64::new(0),
            matched: AtomicU64::new(0),
        }
    }
}

/// What it takes to change an argument.
#[derive(Clone, Copy)]
pub enum ArgWatch {
    OtherBytes,
    /// It is memory, and other memory is no change.
    Null,
    /// It is a sampler, whose handle may be used again for another.
    AnySetting,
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
            settled_ranges: BTreeSet::new(),
            watched_args: BTreeMap::new(),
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

    /// Unsettles its ranges if a watched argument is about to change, and says whether it did. NULL has no bytes.
    #[inline]
    pub fn unsettle_for(&mut self, index: u32, bytes: &[u8]) -> bool {
        let Some(watch) = self.watched_args.get(&(index as usize)) else { return false };
        let is_null = || bytes.iter().all(|&byte| byte == 0);
        let changes = match (watch, &self.args[index as usize]) {
            (ArgWatch::AnySetting, _) => true,
            (ArgWatch::Null, _) => is_null(),
            (ArgWatch::OtherBytes, RawArg::Bytes(old)) => old != bytes,
            (ArgWatch::OtherBytes, _) => !is_null(),
        };

        if changes {
            self.settled_ranges.clear();
            self.watched_args.clear();
        }
        changes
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
            settled_ranges: BTreeSet::new(),
            watched_args: BTreeMap::new(),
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

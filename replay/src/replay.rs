//! One dispatch on a device.

use crate::bind::{Bound, check_signature};
use crate::memory::AddressSpace;
use crate::opencl::Kernel;
use crate::replayer::Build;
use crate::{BuildWarning, Error, Options, Overrun, Phase, Replayer, Result, limits};
use clreplay_format::{Capture, Hash, Launch, Param, Side, intel};
use opencl_sys::{CL_KERNEL_COMPILE_WORK_GROUP_SIZE, CL_KERNEL_LOCAL_MEM_SIZE, CL_KERNEL_WORK_GROUP_SIZE};
use std::time::Duration;

/// A dispatch that is ready to run, any number of times.
pub struct Replay<'a> {
    kernel: Kernel,
    bound: Bound,
    space: AddressSpace,
    build: Build,
    replayer: &'a Replayer,
    capture: Capture,
    params: Vec<Option<Param>>,
    /// The allocations that the last [`Self::run`] changed.
    written: Option<Vec<usize>>,
    has_run: bool,
}

impl<'a> Replay<'a> {
    pub(crate) fn new(replayer: &'a Replayer, mut capture: Capture, options: Options) -> Result<Self> {
        if !capture.dispatch.unsupported.is_empty() {
            return Err(Error::Replay(format!(
                "it cannot be replayed faithfully: {}",
                capture.dispatch.unsupported.join("; ")
            )));
        }
        let (captured_bits, bits) = (capture.dispatch.device.address_bits, replayer.device().record.address_bits);
        if captured_bits != bits && capture.dispatch.launch.allocations.iter().any(|memory| memory.address.is_some()) {
            return Err(limits::refuse(format!(
                "its pointers have {captured_bits} bits, and the device's have {bits}"
            )));
        }
        if !capture.intel_layout {
            capture.dispatch.launches().try_for_each(|launch| limits::check(replayer.device(), launch))?;
        }
        let build = replayer.build(&capture.dispatch)?;
        let mut kernel = Kernel::new(&build.0, &capture.dispatch.launch.kernel)?;
        let params = kernel.params();
        intel::fit_arguments(&mut capture, Some(&params))?;
        let (launch, mut space) = (&capture.dispatch.launch, AddressSpace::default());
        check_signature(launch, &params)?;
        limits::check(replayer.device(), launch)?;
        // Until the arguments are set, the kernel counts only its own local variables.
        let own: u64 = kernel.work_group_info(&replayer.session, CL_KERNEL_LOCAL_MEM_SIZE);
        limits::within(
            own + limits::local_memory(launch),
            replayer.device().limits.local_memory,
            "bytes of local memory",
        )?;
        let bound = Bound::allocate(replayer, launch, options.guard, &mut space, replayer.spare.take())?;
        bound.set_args(replayer, launch, &mut kernel)?;
        Ok(Self { kernel, bound, space, build, replayer, capture, params, written: None, has_run: false })
    }

    /// The capture. For one of Intel's dumps, the arguments are now fitted to the kernel.
    pub fn capture(&self) -> &Capture {
        &self.capture
    }

    /// The kernel's parameters, as far as the driver tells them.
    pub fn params(&self) -> &[Option<Param>] {
        &self.params
    }

    /// How the build departed from the capture.
    pub fn build_warnings(&self) -> &[BuildWarning] {
        &self.build.1
    }

    /// The text of each of [`Self::build_warnings`].
    pub fn warnings(&self) -> &[String] {
        &self.build.2
    }

    /// The local size that the kernel's source demands, if any.
    pub fn required_local_size(&self) -> Option<[usize; 3]> {
        Some(self.kernel.work_group_info(&self.replayer.session, CL_KERNEL_COMPILE_WORK_GROUP_SIZE))
            .filter(|size| *size != [0; 3])
    }

    /// Restores the inputs, runs the kernel, and fetches all its memory. Returns the kernel's time on the device.
    pub fn run(&mut self) -> Result<Duration> {
        let all: Vec<_> = (0..self.bound.memories.len()).collect();
        self.restore(&all)?;
        let before: Vec<_> = self.bound.memories.iter_mut().map(|memory| std::mem::take(&mut memory.hashes)).collect();
        let time = self.launch(&self.kernel, &self.capture.dispatch.launch)?;
        all.iter().try_for_each(|&index| self.bound.fetch(self.replayer, &self.capture, index))?;
        self.written = Some(all.into_iter().filter(|&index| before[index] != self.chunk_hashes(index)).collect());
        Ok(time)
    }

    /// Only times the kernel: it restores what the last [`Self::run`] changed, and fetches nothing.
    pub fn time(&mut self) -> Result<Duration> {
        let Some(written) = self.written.clone() else { return self.run() };
        self.restore(&written)?;
        self.bound.memories.iter_mut().for_each(|memory| memory.hashes.clear());
        self.launch(&self.kernel, &self.capture.dispatch.launch)
    }

    /// An allocation's bytes after [`Self::run`].
    pub fn memory(&self, allocation: usize) -> &[u8] {
        self.bound.memories[allocation].bytes()
    }

    /// The hash of each chunk of [`Self::memory`].
    pub fn chunk_hashes(&self, allocation: usize) -> &[Hash] {
        &self.bound.memories[allocation].hashes
    }

    /// The allocations that differ in any bit from what was recorded, after [`Self::run`].
    pub fn differing_allocations(&self) -> Result<Vec<usize>> {
        if !self.capture.dispatch.outputs_recorded {
            return Err(self.capture.lacks_outputs().into());
        }
        let mut differing = Vec::new();
        for index in 0..self.bound.memories.len() {
            let expected = self.replayer.reader.verify(self.capture.memory(index, Side::After)?)?;
            differing.extend((self.written.is_none() || expected != self.chunk_hashes(index)).then_some(index));
        }
        Ok(differing)
    }

    /// The writes out of bounds that [`Options::guard`] has shown, after [`Self::run`].
    pub fn overruns(&self) -> Vec<Overrun> {
        self.bound.memories.iter().enumerate().filter_map(|(index, memory)| memory.overrun(index)).collect()
    }

    fn restore(&mut self, allocations: &[usize]) -> Result<()> {
        let (replayer, dispatch) = (self.replayer, &self.capture.dispatch);
        if std::mem::replace(&mut self.has_run, true) && dispatch.program_variables {
            self.build = replayer.build(dispatch)?;
            self.kernel = Kernel::new(&self.build.0, &dispatch.launch.kernel)?;
            self.bound.set_args(replayer, &dispatch.launch, &mut self.kernel)?;
        }
        for launch in &dispatch.earlier {
            let mut kernel = Kernel::new(&self.build.0, &launch.kernel)?;
            check_signature(launch, &kernel.params())?;
            let guarded = self.bound.memories.iter().any(|memory| memory.guard > 0);
            let mut bound = Bound::allocate(replayer, launch, guarded, &mut self.space, Vec::new())?;
            bound.set_args(replayer, launch, &mut kernel)?;
            (0..launch.allocations.len()).try_for_each(|index| bound.load(replayer, &self.capture, launch, index))?;
            self.launch(&kernel, launch)?;
        }
        // Earlier dispatches share the SVM and USM.
        let shared =
            |index: &usize| !dispatch.earlier.is_empty() && dispatch.launch.allocations[*index].kind.is_addressed();
        let mut stale = (0..self.bound.memories.len()).filter(|index| allocations.contains(index) || shared(index));
        stale.try_for_each(|index| self.bound.load(replayer, &self.capture, &dispatch.launch, index))
    }

    fn launch(&self, kernel: &Kernel, launch: &Launch) -> Result<Duration> {
        let (session, observer) = (&self.replayer.session, &self.replayer.observer);
        let time = kernel.run(session, &launch.work, || observer(Phase::Running));
        observer(Phase::Preparing);
        // Some drivers understate this limit, so it only explains a failure.
        let group = launch.work.local.iter().flatten().product();
        let most: usize =
            time.as_ref().map_or_else(|_| kernel.work_group_info(session, CL_KERNEL_WORK_GROUP_SIZE), |_| 0);
        time.map_err(|error| match limits::within(group, most as u64, "work-items in a group of this kernel") {
            Err(limit) if most > 0 => Error::Replay(format!("{error}\n{limit}")),
            _ => Error::Replay(format!("{error}, with {}", launch.work)),
        })
    }
}

impl Drop for Replay<'_> {
    fn drop(&mut self) {
        self.replayer.spare.replace(self.bound.take_spare());
    }
}

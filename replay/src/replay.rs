//! One dispatch on a device.

use crate::building::{Build, BuildWarning};
use crate::device::Device;
use crate::error::{Error, Result};
use crate::memory::{AddressSpace, LaunchMemory, Overrun};
use crate::opencl::{Kernel, OpenDevice};
use crate::replayer::{Phase, Replayer};
use crate::requirements::{check_launch, check_local_memory, require_within};
use crate::signature::check_signature;
use clreplay_format::{Capture, Hash, Launch, Param, Side, intel};
use log::debug;
use std::rc::Rc;
use std::time::Duration;

/// How to replay.
#[derive(Debug, Clone, Copy, Default)]
pub struct Options {
    /// Surround each buffer with zones that show writes out of bounds; see [`Replay::overruns`].
    pub guard: bool,
}

/// A dispatch that is ready to run, any number of times.
pub struct Replay<'a> {
    kernel: Kernel,
    memory: LaunchMemory,
    address_space: AddressSpace,
    build: Rc<Build>,
    replayer: &'a Replayer,
    capture: Capture,
    params: Vec<Option<Param>>,
    /// The allocations that the last [`Self::run`] changed.
    written: Option<Vec<usize>>,
    has_run: bool,
}

impl Replayer {
    /// Builds the program, checks the device's limits and the kernel's signature, and allocates the memory.
    pub fn prepare(&self, mut capture: Capture, options: Options) -> Result<Replay<'_>> {
        check_before_building(self.device(), &capture)?;
        let build = self.build(&capture.dispatch)?;
        let mut kernel = Kernel::new(&build.program, &capture.dispatch.launch.kernel)?;
        let params = kernel.params();
        intel::fit_arguments(&mut capture, Some(&params))?;

        let launch = &capture.dispatch.launch;
        let limits = &self.device().limits;
        check_signature(launch, &params)?;
        check_launch(limits, launch)?;
        // Until the arguments are set, the kernel counts only its own local variables.
        check_local_memory(limits, launch, kernel.local_memory(&self.device))?;

        let mut address_space = AddressSpace::default();
        let spare = self.spare_buffers.take();
        let memory = LaunchMemory::allocate(&self.device, launch, options.guard, &mut address_space, spare)?;
        memory.set_args(launch, &mut kernel)?;

        Ok(Replay {
            kernel,
            memory,
            address_space,
            build,
            replayer: self,
            capture,
            params,
            written: None,
            has_run: false,
        })
    }
}

fn check_before_building(device: &Device, capture: &Capture) -> Result<()> {
    let dispatch = &capture.dispatch;
    if !dispatch.unsupported.is_empty() {
        return Err(Error::Replay(format!("it cannot be replayed faithfully: {}", dispatch.unsupported.join("; "))));
    }

    let captured_bits = dispatch.device.address_bits;
    let device_bits = device.record.address_bits;
    let has_addresses = dispatch.launch.allocations.iter().any(|memory| memory.address.is_some());
    if has_addresses && captured_bits != device_bits {
        let cause = format!("its pointers have {captured_bits} bits, and the device's have {device_bits}");
        return Err(Error::wrong_device(cause));
    }

    // A dump's arguments may be stale until they are fitted to the kernel.
    if !capture.intel_layout {
        for launch in dispatch.launches() {
            check_launch(&device.limits, launch)?;
        }
    }
    Ok(())
}

impl Replay<'_> {
    /// The capture. For one of Intel's dumps, the arguments are fitted to the kernel.
    pub fn capture(&self) -> &Capture {
        &self.capture
    }

    /// The kernel's parameters, as far as the driver tells them.
    pub fn params(&self) -> &[Option<Param>] {
        &self.params
    }

    /// How the build departed from the capture.
    pub fn build_warnings(&self) -> &[BuildWarning] {
        &self.build.warnings
    }

    /// The text of each of [`Self::build_warnings`].
    pub fn warnings(&self) -> &[String] {
        &self.build.warning_texts
    }

    /// The local size that the kernel's source demands, if any.
    pub fn required_local_size(&self) -> Option<[usize; 3]> {
        self.kernel.required_local_size(&self.replayer.device)
    }

    /// Restores the inputs, runs the kernel, and fetches all its memory. Returns the kernel's time on the device.
    pub fn run(&mut self) -> Result<Duration> {
        let all: Vec<_> = (0..self.allocation_count()).collect();
        self.restore(&all)?;

        let hashes_before = self.memory.forget_hashes();
        let time = self.launch(&self.kernel, &self.capture.dispatch.launch)?;
        for &index in &all {
            self.memory.fetch(self.replayer.reader(), &self.capture, index)?;
        }

        let written = all.into_iter().filter(|&index| hashes_before[index] != self.chunk_hashes(index));
        self.written = Some(written.collect());
        Ok(time)
    }

    /// Only times the kernel: it restores what the last [`Self::run`] changed, and fetches nothing.
    pub fn time(&mut self) -> Result<Duration> {
        let Some(written) = self.written.clone() else { return self.run() };
        self.restore(&written)?;
        self.memory.forget_hashes();
        self.launch(&self.kernel, &self.capture.dispatch.launch)
    }

    /// An allocation's bytes after [`Self::run`].
    pub fn memory(&self, allocation: usize) -> &[u8] {
        self.memory.allocations[allocation].bytes()
    }

    /// The hash of each chunk of [`Self::memory`].
    pub fn chunk_hashes(&self, allocation: usize) -> &[Hash] {
        &self.memory.allocations[allocation].hashes
    }

    /// The allocations that differ in any bit from what was recorded, after [`Self::run`].
    pub fn differing_allocations(&self) -> Result<Vec<usize>> {
        if !self.capture.dispatch.outputs_recorded {
            return Err(self.capture.lacks_outputs().into());
        }

        let mut differing = Vec::new();
        for index in 0..self.allocation_count() {
            let expected = self.replayer.reader().verify(self.capture.memory(index, Side::After)?)?;
            if self.written.is_none() || expected != self.chunk_hashes(index) {
                differing.push(index);
            }
        }
        Ok(differing)
    }

    /// The writes out of bounds that [`Options::guard`] has shown, after [`Self::run`].
    pub fn overruns(&self) -> Vec<Overrun> {
        self.memory.allocations.iter().enumerate().filter_map(|(index, memory)| memory.overrun(index)).collect()
    }

    fn allocation_count(&self) -> usize {
        self.memory.allocations.len()
    }

    /// Brings the program's variables and some of the allocations back to their state before the kernel.
    fn restore(&mut self, allocations: &[usize]) -> Result<()> {
        let has_run = std::mem::replace(&mut self.has_run, true);
        if has_run && self.capture.dispatch.program_variables {
            self.rebuild()?;
        }
        self.run_earlier_launches()?;

        let dispatch = &self.capture.dispatch;
        for (index, allocation) in dispatch.launch.allocations.iter().enumerate() {
            // Earlier dispatches share the SVM and USM.
            let is_shared = !dispatch.earlier.is_empty() && allocation.kind.is_addressed();
            if is_shared || allocations.contains(&index) {
                self.memory.load(self.replayer.reader(), &self.capture, &dispatch.launch, index)?;
            }
        }
        Ok(())
    }

    fn rebuild(&mut self) -> Result<()> {
        let dispatch = &self.capture.dispatch;
        debug!("building the program of `{}` again, to reset its variables", dispatch.launch.kernel);
        self.build = self.replayer.build(dispatch)?;
        self.kernel = Kernel::new(&self.build.program, &dispatch.launch.kernel)?;
        self.memory.set_args(&dispatch.launch, &mut self.kernel)
    }

    fn run_earlier_launches(&mut self) -> Result<()> {
        let device = &self.replayer.device;
        for launch in &self.capture.dispatch.earlier {
            let mut kernel = Kernel::new(&self.build.program, &launch.kernel)?;
            check_signature(launch, &kernel.params())?;

            let guarded = self.memory.is_guarded();
            let mut memory = LaunchMemory::allocate(device, launch, guarded, &mut self.address_space, Vec::new())?;
            memory.set_args(launch, &mut kernel)?;
            for index in 0..launch.allocations.len() {
                memory.load(self.replayer.reader(), &self.capture, launch, index)?;
            }
            self.launch(&kernel, launch)?;
        }
        Ok(())
    }

    fn launch(&self, kernel: &Kernel, launch: &Launch) -> Result<Duration> {
        let device = &self.replayer.device;
        debug!("launching `{}` with {}", launch.kernel, launch.work);
        let outcome = kernel.run(device, &launch.work, || self.replayer.announce(Phase::Running));
        self.replayer.announce(Phase::Preparing);

        let time = outcome.map_err(|error| explain_failure(&error, device, kernel, launch))?;
        debug!("`{}` ran in {time:.1?} on the device", launch.kernel);
        Ok(time)
    }
}

impl Drop for Replay<'_> {
    fn drop(&mut self) {
        self.replayer.spare_buffers.replace(self.memory.take_spare_buffers());
    }
}

/// Adds the likely cause to the error of a launch, or else its work sizes.
fn explain_failure(error: &Error, device: &OpenDevice, kernel: &Kernel, launch: &Launch) -> Error {
    // Some drivers understate this limit, so it only explains a failure.
    let most_items = kernel.max_group_size(device);
    let items = launch.work.local.iter().flatten().product();
    if most_items > 0
        && let Err(limit) = require_within(items, most_items, "work-items in a group of this kernel")
    {
        return Error::Replay(format!("{error}\n{limit}"));
    }
    Error::Replay(format!("{error}, with {}", launch.work))
}

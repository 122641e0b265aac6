//! One dispatch on a device.

mod outputs;

use crate::building::{Build, BuildWarning};
use crate::error::{Error, Result};
use crate::memory::{AddressSpace, AlterInput, LaunchMemory};
use crate::opencl::Kernel;
use crate::os;
use crate::regrouping::{Grouping, Regrouping};
use crate::replayer::{Phase, Replayer};
use crate::requirements::{
    check_addressing, check_before_building, exceeded_kernel_limit, exceeded_limit, explained_by,
};
use crate::signature::check_signature;
use clreplay_format::{Binding, Capture, Hash, Launch, Param, intel};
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
    /// The bytes of the kernel's own local variables.
    own_local_memory: u64,
    /// How each launch is grouped: the earlier ones, and then the captured one.
    groupings: Vec<Grouping>,
    /// The allocations that the last [`Self::run`] changed.
    written: Option<Vec<usize>>,
    /// What [`Self::known_digest`] gives for each allocation, until the memory changes.
    digests: Vec<Option<Hash>>,
    has_run: bool,
}

impl Replayer {
    /// Builds the program, checks the kernel's signature, and allocates the memory. A limit of the device only ever
    /// explains a failure: some drivers do more than they claim.
    ///
    /// Groups that are too large are made smaller if the kernel cannot tell; see [`Replay::regroupings`].
    pub fn prepare(&self, capture: Capture, options: Options) -> Result<Replay<'_>> {
        check_before_building(self.device(), &capture)?;
        let exceeded = capture.dispatch.launches().find_map(|launch| exceeded_limit(&self.device().limits, launch, 0));
        self.try_to_prepare(capture, options).map_err(|error| explained_by(error, exceeded))
    }

    fn try_to_prepare(&self, mut capture: Capture, options: Options) -> Result<Replay<'_>> {
        let build = self.build(&capture.dispatch)?;
        let mut kernel = Kernel::new(&build.program, &capture.dispatch.launch.kernel)?;
        let params = kernel.params();
        intel::fit_arguments(&mut capture, Some(&params))?;

        let launch = &capture.dispatch.launch;
        check_signature(launch, &params)?;
        check_addressing(&self.device().limits, launch)?;
        // Until the arguments are set, the kernel counts only its own local variables.
        let own_local_memory = kernel.local_memory(&self.device);

        let groupings = capture.dispatch.launches().map(|launch| Grouping::of(launch, &build, self)).collect();

        let mut address_space = AddressSpace::default();
        let spare = self.spare_buffers.take();
        let staging = self.staging.as_ref();
        let memory = LaunchMemory::allocate(&self.device, launch, options.guard, staging, &mut address_space, spare)?;
        memory.set_args(launch, &mut kernel)?;

        Ok(Replay {
            kernel,
            memory,
            address_space,
            build,
            replayer: self,
            capture,
            params,
            own_local_memory,
            groupings,
            written: None,
            digests: Vec::new(),
            has_run: false,
        })
    }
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

    /// The launches that run in smaller groups than [`Self::capture`] says.
    pub fn regroupings(&self) -> Vec<&Regrouping> {
        self.groupings.iter().filter_map(Grouping::regrouping).collect()
    }

    /// Runs the kernel with the capture's local size, even if that is too large.
    pub fn keep_local_size(&mut self) {
        self.groupings[self.capture.dispatch.earlier.len()] = Grouping::AsRecorded;
    }

    fn own_grouping(&self) -> &Grouping {
        &self.groupings[self.capture.dispatch.earlier.len()]
    }

    /// What the dispatch needs beyond the device's stated limits, if anything. That may explain a crash or wrong outputs.
    pub fn exceeded_limit(&self) -> Option<String> {
        let launch = self.own_grouping().apply(&self.capture.dispatch.launch);
        exceeded_limit(&self.replayer.device().limits, &launch, self.own_local_memory)
    }

    /// Changes the value of the kernel's last argument, and of those of the earlier launches, for the runs to come.
    pub fn set_last_argument(&mut self, value: &[u8]) -> Result<()> {
        let dispatch = &mut self.capture.dispatch;
        for last in dispatch.launches_mut().filter_map(|launch| launch.args.last_mut()) {
            last.binding = Binding::Value(value.into());
        }
        self.kernel.set_value(dispatch.launch.args.len().saturating_sub(1), value)
    }

    /// Restores the inputs, runs the kernel, and fetches all its memory. Returns the kernel's time on the device.
    pub fn run(&mut self) -> Result<Duration> {
        self.load_inputs_altering(&[], &|_, _| false)?;
        self.run_loaded()
    }

    /// The first half of [`Self::run`], with the inputs as `alter` leaves them.
    pub fn load_inputs(&mut self, alter: AlterInput) -> Result<()> {
        self.load_inputs_altering(&Vec::from_iter(0..self.allocation_count()), alter)
    }

    /// [`Self::load_inputs`], where `alter` gets only some allocations. The others need no copy on the host.
    pub fn load_inputs_altering(&mut self, altered: &[usize], alter: AlterInput) -> Result<()> {
        let all: Vec<_> = (0..self.allocation_count()).collect();
        self.restore(&all, altered, alter).map_err(|error| explained_by(error, self.exceeded_limit()))
    }

    /// The second half of [`Self::run`], after [`Self::load_inputs`].
    pub fn run_loaded(&mut self) -> Result<Duration> {
        let all: Vec<_> = (0..self.allocation_count()).collect();
        let hashes_before = self.memory.forget_hashes();
        let time = self.launch(&self.kernel, &self.capture.dispatch.launch, self.own_grouping())?;
        // Reports give the digests of the first run, which would otherwise take a second transfer.
        let is_first = self.written.is_none();
        self.digests.clear();
        for &index in &all {
            self.digests.push(self.memory.fetch(self.replayer.reader(), &self.capture, index, is_first)?);
        }

        let written = all.into_iter().filter(|&index| hashes_before[index] != self.chunk_hashes(index));
        self.written = Some(written.collect());
        Ok(time)
    }

    /// Only times the kernel: it restores what the last [`Self::run`] changed, and fetches nothing.
    pub fn time(&mut self) -> Result<Duration> {
        let Some(written) = self.written.clone() else { return self.run() };
        self.restore(&written, &[], &|_, _| false)?;
        self.memory.forget_hashes();
        self.launch(&self.kernel, &self.capture.dispatch.launch, self.own_grouping())
    }

    fn allocation_count(&self) -> usize {
        self.memory.allocations.len()
    }

    /// Brings the program's variables and some of the allocations back to their state before the kernel.
    fn restore(&mut self, allocations: &[usize], altered: &[usize], alter: AlterInput) -> Result<()> {
        self.digests.clear();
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
                let alter = if altered.contains(&index) { Some(alter) } else { None };
                self.memory.load(self.replayer.reader(), &self.capture, &dispatch.launch, index, alter)?;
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
        let staging = self.replayer.staging.as_ref();
        for (launch, grouping) in self.capture.dispatch.earlier.iter().zip(&self.groupings) {
            let mut kernel = Kernel::new(&self.build.program, &launch.kernel)?;
            check_signature(launch, &kernel.params())?;

            let guarded = self.memory.is_guarded();
            let mut memory =
                LaunchMemory::allocate(device, launch, guarded, staging, &mut self.address_space, Vec::new())?;
            memory.set_args(launch, &mut kernel)?;
            for index in 0..launch.allocations.len() {
                memory.load(self.replayer.reader(), &self.capture, launch, index, None)?;
            }
            self.launch(&kernel, launch, grouping)?;
        }
        Ok(())
    }

    fn launch(&self, kernel: &Kernel, launch: &Launch, grouping: &Grouping) -> Result<Duration> {
        let launch = grouping.apply(launch);
        let device = &self.replayer.device;
        debug!("launching `{}` with {}", launch.kernel, launch.work);
        let outcome = kernel.run(device, &launch.work, || self.replayer.announce(Phase::Running));
        self.replayer.announce(Phase::Preparing);
        os::flush_c_streams();

        let time = outcome.map_err(|error| self.explain_failure(error, kernel, &launch, grouping))?;
        debug!("`{}` ran in {time:.1?} on the device", launch.kernel);
        Ok(time)
    }

    /// Adds the likely cause to the error of a launch, or else its work sizes.
    fn explain_failure(&self, error: Error, kernel: &Kernel, launch: &Launch, grouping: &Grouping) -> Error {
        let device = &self.replayer.device;
        let exceeded = exceeded_limit(&device.info.limits, launch, self.own_local_memory);
        match exceeded.or_else(|| exceeded_kernel_limit(launch, kernel.max_group_size(device))) {
            Some(limit) => explained_by(error, Some(grouping.with_advice(limit))),
            None => Error::Replay(format!("{error}, with {}", launch.work)),
        }
    }
}

impl Drop for Replay<'_> {
    fn drop(&mut self) {
        self.replayer.spare_buffers.replace(self.memory.take_spare_buffers());
    }
}

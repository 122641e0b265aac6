//! The devices inside a worker, and what it keeps of each from one task to the next.

use super::messages::{Detour, News};
use super::parent::Parent;
use super::roster::Seating;
use crate::arguments::replace::Replacer;
use crate::basics::error::{Error, Result};
use crate::compare::comparer::Comparer;
use crate::compare::measurement::Measurement;
use crate::run::device::{ChoiceReason, DeviceChoice, DeviceInfo, DriverInfo};
use crate::run::kept::Kept;
use crate::run::logging::with_log;
use crate::run::noisy::{Instrumented, Instrumenter};
use crate::run::parser::Parser;
use crate::run::prepared::Prepared;
use crate::run::print_log::PrintLog;
use crate::run::scans::Scans;
use crate::run::variant::Variant;
use crate::types::resolver::TypeResolver;
use clreplay_format::{Capture, DeviceRecord, Dispatch, Hash, Program};
use clreplay_instrument::{Counted, Mutated};
use clreplay_replay::{Device, Phase, Replayer};
use std::cell::Cell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

const FOREIGN_BINARY: &str = "the capture holds only a device binary, which another device, driver or system has made";

/// A device that can run dispatches and compare their outputs.
pub(crate) struct ReadyDevice {
    pub replayer: Rc<Replayer>,
    pub comparer: Comparer,
    pub parser: Rc<Parser>,
    pub instrumenter: Instrumenter,
    pub counted: Kept<Counted>,
    pub mutated: Kept<Mutated>,
    /// The rounding noise that was measured last, by a hash of all that it depends on.
    pub last_measurement: Cell<Option<(Hash, Measurement)>>,
    pub parent: Rc<Parent>,
    print_log: Rc<PrintLog>,
    scans: Rc<Scans>,
}

impl ReadyDevice {
    pub(crate) fn prepare(&self, capture: &Capture, variant: &Variant) -> Result<Prepared<'_>> {
        let Self { replayer, comparer, scans, print_log, .. } = self;
        // A driver may accept another's binary, such as its own for another system, and then crash.
        if !variant.replaces_the_source() && has_a_foreign_binary(&capture.dispatch, &replayer.device().record) {
            self.parent.send(&News::Unfit(FOREIGN_BINARY.into()));
        }
        let prepared = Prepared::new(capture, variant, replayer, &comparer.types, scans, print_log)?;
        if let Some(limit) = prepared.replay().exceeded_limit() {
            self.parent.send(&News::Unfit(limit));
        }
        Ok(prepared)
    }

    /// One of Intel's dumps as a capture like any other. Only the built kernel tells which of its files are arguments.
    pub(crate) fn fit_dump(&self, dump: &Capture) -> Result<Capture> {
        let fitted = self.prepare(dump, &Variant::default())?.replay().capture().clone();
        Ok(Capture { intel_layout: false, ..fitted })
    }

    /// What reads values for this device, with their paths relative to a folder.
    pub(crate) fn replacer<'a>(&'a self, folder: &'a Path) -> Replacer<'a> {
        let largest_allocation = self.replayer.device().limits.max_allocation;
        Replacer { types: &self.comparer.types, reader: self.replayer.reader(), folder, largest_allocation }
    }

    /// Builds a program that a pass has made of a dispatch's own. Each kernel takes one more buffer, which starts as
    /// `log` and is the last allocation of the outputs.
    pub(crate) fn prepare_logging(&self, capture: &Capture, program: &Program, log: Vec<u8>) -> Result<Prepared<'_>> {
        self.prepare_own(with_log(capture, program, log))
    }

    /// For a dispatch that clreplay has made.
    pub(crate) fn prepare_own(&self, capture: Capture) -> Result<Prepared<'_>> {
        Prepared::as_it_is(capture, &self.replayer, &self.print_log)
    }

    pub(crate) fn prepare_noisy(&self, captured: &Capture, instrumented: &Instrumented) -> Result<Prepared<'_>> {
        instrumented.prepare(captured, &self.replayer, &self.print_log)
    }
}

fn has_a_foreign_binary(dispatch: &Dispatch, device: &DeviceRecord) -> bool {
    let maker_is_known = dispatch.device != DeviceRecord::default();
    dispatch.program.has_binary() && maker_is_known && dispatch.device != *device
}

pub(crate) struct Devices {
    found: clreplay_replay::Result<Vec<Device>>,
    /// How those stand to the devices of other processes.
    pub(super) seating: Seating,
    /// By their place in `found`.
    opened: HashMap<usize, ReadyDevice>,
    parent: Rc<Parent>,
    print_log: Rc<PrintLog>,
    scratch: PathBuf,
    scans: Rc<Scans>,
    /// The operation that those are of.
    operation: Option<u64>,
}

impl Devices {
    pub(super) fn find(parent: Rc<Parent>, print_log: Rc<PrintLog>, scratch: PathBuf) -> Self {
        let found = clreplay_replay::devices();
        Self {
            found,
            seating: Seating::Alone,
            opened: HashMap::new(),
            parent,
            print_log,
            scratch,
            scans: Rc::default(),
            operation: None,
        }
    }

    /// Outside an operation, each task reads its sources afresh.
    pub(super) fn work_for(&mut self, operation: Option<u64>) {
        if operation.is_none() || operation != self.operation {
            self.scans.forget();
        }
        self.operation = operation;
    }

    /// Every device of the machine. It is an error if there is none.
    pub(crate) fn all(&self) -> Result<Vec<DeviceInfo>> {
        if matches!(self.seating, Seating::MayLackDrivers) {
            return Err(self.detour(Detour::NeedsRoster));
        }
        self.known()
    }

    fn own(&self) -> Result<&[Device]> {
        Ok(self.found.as_ref().map_err(Clone::clone)?)
    }

    fn known(&self) -> Result<Vec<DeviceInfo>> {
        match &self.seating {
            Seating::Among { all, .. } => Ok(all.clone()),
            Seating::Alone | Seating::MayLackDrivers => Ok(self.own()?.iter().map(DeviceInfo::from).collect()),
        }
    }

    /// The error that ends a task which the parent will send again.
    fn detour(&self, detour: Detour) -> Error {
        self.parent.send(&News::Detour(detour));
        Error::Device("the device belongs to another worker".into())
    }

    fn choose(&self, selector: Option<&str>, captured: &DeviceRecord) -> Result<DeviceChoice> {
        // Looking for more drivers costs a process for each, and their devices would come last.
        if let Ok(known) = self.known()
            && let Ok(choice) = DeviceChoice::among(&known, selector, captured)
            && choice.is_final()
        {
            return Ok(choice);
        }
        DeviceChoice::among(&self.all()?, selector, captured)
    }

    /// Opens the selected device, or else the capture's own, or else the first.
    pub(crate) fn open(&mut self, selector: Option<&str>, captured: &DeviceRecord) -> Result<&ReadyDevice> {
        self.open_chosen(self.choose(selector, captured)?)
    }

    /// Like [`Self::open`], but a reproducer would pass on its own device, and so takes the one on which it fails.
    pub(crate) fn open_for(&mut self, selector: Option<&str>, dispatch: &Dispatch) -> Result<&ReadyDevice> {
        if let (None, Some(reproducer)) = (selector, &dispatch.reproducer)
            && let choice = self.choose(None, &reproducer.fails_on)?
            && choice.reason == ChoiceReason::Captured
        {
            let captured_driver = DriverInfo::of(&dispatch.device);
            return self.open_chosen(DeviceChoice { reason: ChoiceReason::Failing, captured_driver, ..choice });
        }
        self.open(selector, &dispatch.device)
    }

    fn open_chosen(&mut self, choice: DeviceChoice) -> Result<&ReadyDevice> {
        let Some(index) = self.seating.own_place_of(choice.index) else {
            return Err(self.detour(Detour::ToDevice(choice.index)));
        };
        log::debug!("device {}, \"{}\": {}", choice.index, choice.name, choice.why());
        self.parent.send(&News::Chose(choice));

        if !self.opened.contains_key(&index) {
            let device = self.open_anew(index)?;
            self.opened.insert(index, device);
        }
        Ok(&self.opened[&index])
    }

    fn open_anew(&self, index: usize) -> Result<ReadyDevice> {
        let parent = Rc::clone(&self.parent);
        let tell_parent = move |phase| match phase {
            Phase::Running => parent.send(&News::KernelStarted),
            Phase::Preparing => parent.send(&News::KernelEnded),
        };
        let device = self.own()?.get(index).ok_or(Error::Device("the driver no longer offers the device".into()))?;
        self.parent.send(&News::Opening { is_cpu: device.kind == "cpu" });
        let replayer = Replayer::new(device)?.without_host_copies();
        let replayer = Rc::new(replayer.with_scratch(self.scratch.clone()).with_observer(tell_parent));

        let types = TypeResolver::with_device(Rc::clone(&replayer));
        let parser = Rc::new(Parser::new(Rc::clone(&replayer), self.scratch.clone()));
        Ok(ReadyDevice {
            instrumenter: Instrumenter::new(Rc::clone(&parser)),
            parser,
            counted: Kept::default(),
            mutated: Kept::default(),
            last_measurement: Cell::default(),
            replayer,
            comparer: Comparer { types, ..Comparer::default() },
            parent: Rc::clone(&self.parent),
            print_log: Rc::clone(&self.print_log),
            scans: Rc::clone(&self.scans),
        })
    }
}

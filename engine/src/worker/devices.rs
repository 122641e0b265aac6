//! The devices inside a worker, and what it keeps of each from one task to the next.

use super::messages::{News, encode};
use crate::basics::error::Result;
use crate::compare::comparer::Comparer;
use crate::os::Channel;
use crate::run::device::DeviceChoice;
use crate::run::prepared::Prepared;
use crate::run::variant::Variant;
use crate::types::resolver::TypeResolver;
use clreplay_format::{Capture, DeviceRecord};
use clreplay_replay::{Device, Phase, Replayer};
use std::collections::HashMap;
use std::io::Write;
use std::path::PathBuf;
use std::rc::Rc;

/// A device that can run dispatches and compare their outputs.
pub(crate) struct ReadyDevice {
    pub replayer: Rc<Replayer>,
    pub comparer: Comparer,
}

impl ReadyDevice {
    pub(crate) fn prepare(&self, capture: &Capture, variant: &Variant) -> Result<Prepared<'_>> {
        Prepared::new(capture, variant, &self.replayer, &self.comparer.types)
    }
}

/// The worker's way to its parent.
#[derive(Clone)]
pub(super) struct Parent(pub Rc<Channel>);

impl Parent {
    pub(super) fn send_line(&self, line: &str) {
        // If the parent has gone, the thread that reads requests ends the process.
        let _ = (&*self.0).write_all(line.as_bytes());
    }

    pub(super) fn send(&self, message: &impl serde::Serialize) {
        self.send_line(&encode(message).expect("news and errors hold only text and numbers"));
    }
}

pub(crate) struct Devices {
    found: clreplay_replay::Result<Vec<Device>>,
    /// By their index.
    opened: HashMap<usize, ReadyDevice>,
    parent: Parent,
    scratch: PathBuf,
}

impl Devices {
    pub(super) fn find(parent: Parent, scratch: PathBuf) -> Self {
        Self { found: clreplay_replay::devices(), opened: HashMap::new(), parent, scratch }
    }

    /// Every device. It is an error if there is none.
    pub(crate) fn all(&self) -> Result<&[Device]> {
        Ok(self.found.as_ref().map_err(Clone::clone)?)
    }

    /// Opens the selected device, or else the capture's own, or else the first.
    pub(crate) fn open(&mut self, selector: Option<&str>, captured: &DeviceRecord) -> Result<&ReadyDevice> {
        let choice = DeviceChoice::among(self.all()?, selector, captured)?;
        let index = choice.index;
        log::debug!("device {index}, \"{}\": {}", choice.name, choice.why());
        self.parent.send(&News::Chose(choice));

        if !self.opened.contains_key(&index) {
            let device = self.open_anew(index)?;
            self.opened.insert(index, device);
        }
        Ok(&self.opened[&index])
    }

    fn open_anew(&self, index: usize) -> Result<ReadyDevice> {
        let parent = self.parent.clone();
        let tell_parent = move |phase| match phase {
            Phase::Running => parent.send(&News::KernelStarted),
            Phase::Preparing => parent.send(&News::KernelEnded),
        };
        let replayer = Replayer::new(&self.all()?[index])?;
        let replayer = Rc::new(replayer.with_scratch(self.scratch.clone()).with_observer(tell_parent));

        let types = TypeResolver::with_device(Rc::clone(&replayer));
        Ok(ReadyDevice { replayer, comparer: Comparer { types, ..Comparer::default() } })
    }
}

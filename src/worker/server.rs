//! The worker's side.

use super::{Chosen, Reply, Request};
use crate::exit::{Exit, Result, bad_input};
use crate::judge::Judge;
use crate::os::{self, Channel};
use clreplay_format::DeviceRecord;
use clreplay_replay::{Device, Engine, Phase, default_device, devices, select};
use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::{Mutex, mpsc};

/// Held while the user's files are being changed, so that Ctrl-C does not leave the change half done.
static UNINTERRUPTED: Mutex<()> = Mutex::new(());

/// What the worker keeps from one job to the next.
pub struct Workshop {
    pub judge: Judge,
    pub devices: clreplay_replay::Result<Vec<Device>>,
    engines: HashMap<usize, Rc<Engine>>,
    channel: Rc<Channel>,
    scratch: PathBuf,
}

fn send(mut channel: &Channel, reply: &Reply) {
    let line = serde_json::to_string(reply).expect("replies have only string keys") + "\n";
    // If the parent has gone, the reading thread ends the process.
    let _ = channel.write_all(line.as_bytes());
}

pub fn serve(scratch: PathBuf) -> Result<Exit> {
    let (channel, incoming) = os::channel_to_parent().and_then(|one| Ok((one.try_clone()?, one))).map_err(bad_input)?;
    let (sender, requests) = mpsc::channel();
    let own_folder = scratch.clone();
    // This thread notices the parent's end even while a kernel runs for ever.
    std::thread::spawn(move || {
        let lines = BufReader::new(incoming).lines().map_while(std::result::Result::ok);
        let _ = lines
            .map_while(|line| serde_json::from_str::<Request>(&line).ok())
            .try_for_each(|request| sender.send(request));
        let _finished = UNINTERRUPTED.lock();
        os::PrivateFolder::remove(&own_folder);
        os::exit_now();
    });
    // The drivers are found first, as their paths may be relative. Compilers look for headers in the working folder.
    let devices = devices();
    let _ = std::env::set_current_dir(&scratch);
    let mut workshop =
        Workshop { judge: Judge::default(), devices, engines: HashMap::new(), channel: Rc::new(channel), scratch };
    for request in requests {
        let outcome = request.run(&mut workshop);
        send(&workshop.channel, &Reply::Done(outcome));
    }
    os::exit_now()
}

impl Workshop {
    /// The engine of the selected device, or else of the capture's own device, or else of the first.
    pub fn engine(&mut self, selector: Option<&str>, captured: &DeviceRecord) -> Result<Rc<Engine>> {
        let devices = self.devices.as_ref().map_err(Clone::clone)?;
        let (device, why, missing) = match (selector, default_device(devices, captured)) {
            (Some(selector), _) => (select(devices, selector)?[0], "chosen by --device", false),
            (None, (device, true)) => (device, "the device of the capture", false),
            (None, (device, false)) => (device, "the first device", !captured.name.is_empty()),
        };
        let name = &device.record.name;
        let fallback =
            missing.then(|| format!("its own device, \"{}\", is not here, so it ran on \"{name}\"", captured.name));
        send(
            &self.channel,
            &Reply::Chose(Chosen { index: device.index, name: name.clone(), why: why.into(), fallback }),
        );
        if !self.engines.contains_key(&device.index) {
            let channel = Rc::clone(&self.channel);
            let observer = move |phase| send(&channel, &Reply::KernelRunning(phase == Phase::Running));
            self.engines.insert(
                device.index,
                Rc::new(Engine::new(device)?.with_scratch(self.scratch.clone()).with_observer(observer)),
            );
        }
        Ok(Rc::clone(&self.engines[&device.index]))
    }

    pub fn uninterrupted<R>(change: impl FnOnce() -> R) -> R {
        let _held = UNINTERRUPTED.lock();
        change()
    }
}

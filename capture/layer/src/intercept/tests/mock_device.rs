//! The mock driver's device: it has in-order queues, and every kernel adds one to each byte of a buffer.

use crate::boundary::types::Handle;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Condvar, LazyLock, Mutex, MutexGuard};
use std::time::Duration;

const DEADLOCK: Duration = Duration::from_secs(60);

static DEVICE: LazyLock<Mutex<MockDevice>> = LazyLock::new(Mutex::default);
static COMPLETED: Condvar = Condvar::new();

#[derive(Default)]
pub struct MockDevice {
    pub buffers: BTreeMap<Handle, Vec<u8>>,
    pub kernel_name: Vec<u8>,
    pub kernel_argument: Handle,
    pub fails_to_map: bool,
    /// Whether each enqueue returns only when its command has run.
    pub blocks: bool,
    /// Whether it accepts any kernel that has to wait for something, and leaves the check for later.
    pub checks_late: bool,
    last_handle: Handle,
    /// The commands that have yet to run, in the order of their enqueues.
    pending: Vec<MockCommand>,
    complete_events: BTreeSet<Handle>,
}

struct MockCommand {
    queue: Handle,
    wait_list: Vec<Handle>,
    /// The buffer that it changes, if it is a kernel.
    buffer: Option<Handle>,
    event: Handle,
}

pub fn device() -> MutexGuard<'static, MockDevice> {
    DEVICE.lock().unwrap()
}

pub fn wait_until(done: impl Fn(&MockDevice) -> bool) {
    let (_device, wait) = COMPLETED.wait_timeout_while(device(), DEADLOCK, |device| !done(device)).unwrap();
    assert!(!wait.timed_out(), "a gate never opened");
}

impl MockDevice {
    pub fn new_handle(&mut self) -> Handle {
        self.last_handle += 16;
        self.last_handle
    }

    /// Adds a command, and returns its event.
    pub fn enqueue(&mut self, queue: Handle, wait_list: &[Handle], buffer: Option<Handle>) -> Handle {
        let event = self.new_handle();
        self.pending.push(MockCommand { queue, wait_list: wait_list.into(), buffer, event });
        self.run_ready_commands();
        event
    }

    pub fn complete(&mut self, event: Handle) {
        self.complete_events.insert(event);
        self.run_ready_commands();
    }

    pub fn is_complete(&self, event: Handle) -> bool {
        self.complete_events.contains(&event)
    }

    /// Whether a new command would run at once.
    pub fn is_ready(&self, queue: Handle, wait_list: &[Handle]) -> bool {
        self.is_idle(queue) && wait_list.iter().all(|&event| self.is_complete(event))
    }

    pub fn is_idle(&self, queue: Handle) -> bool {
        self.pending.iter().all(|command| command.queue != queue)
    }

    /// Runs each command at the first moment that it may, so that a missing gate always shows.
    fn run_ready_commands(&mut self) {
        for command in std::mem::take(&mut self.pending) {
            if !self.is_ready(command.queue, &command.wait_list) {
                self.pending.push(command);
                continue;
            }
            if let Some(buffer) = command.buffer {
                for byte in self.buffers.get_mut(&buffer).unwrap() {
                    *byte += 1;
                }
            }
            self.complete_events.insert(command.event);
        }
        COMPLETED.notify_all();
    }
}

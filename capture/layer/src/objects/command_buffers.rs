//! Command buffers. A snapshot cannot be put inside one, so each command is also recorded into a buffer of its own.

use super::kernels::KernelRecord;
use super::nd_range::NdRange;
use super::registry::Registry;
use super::writes::Write;
use crate::boundary::types::Handle;

pub static COMMAND_BUFFERS: Registry<CommandBuffer> = Registry::new();

#[derive(Clone)]
pub struct CommandBuffer {
    pub setup: CommandBufferSetup,
    pub commands: Vec<BufferedCommand>,
    pub finalized: bool,
    /// Why the commands here are not the whole truth.
    pub unfaithful: Option<String>,
}

/// What it takes to make another command buffer like this one.
#[derive(Clone)]
pub struct CommandBufferSetup {
    pub queue: Handle,
    pub platform: Handle,
    /// The properties as the application gave them, with their end mark.
    pub properties: Vec<u64>,
    /// Whether every command takes a property list, as it does since version 0.9.5 of the extension.
    pub commands_take_properties: bool,
}

#[derive(Clone)]
pub struct BufferedCommand {
    /// The command buffer that holds this command alone.
    pub alone: Option<Handle>,
    pub dispatch: Option<BufferedDispatch>,
    /// What it writes, apart from what `dispatch` does.
    pub write: Write,
}

#[derive(Clone)]
pub struct BufferedDispatch {
    /// The kernel, with its arguments as they were when the command was recorded.
    pub kernel: Box<KernelRecord>,
    pub range: NdRange,
}

/// Records the copy that `clRemapCommandBufferKHR` made.
pub fn remapped(copy: Handle, original: Handle, queues: &[Handle]) {
    let Some(mut record) = COMMAND_BUFFERS.get(original) else { return };
    for command in &mut record.commands {
        command.alone = None;
    }
    if let Some(&queue) = queues.first() {
        record.setup.queue = queue;
    }
    record.unfaithful = Some("its command buffer was remapped to other queues".into());
    COMMAND_BUFFERS.insert(copy, record);
}

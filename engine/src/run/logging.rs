//! A dispatch whose program tells about itself, through one more buffer.

use clreplay_format::{Allocation, AllocationKind, Arg, Binding, Capture, Data, Program, View};
use std::sync::Arc;

/// The capture with another program, whose kernels take a buffer after their own arguments. That is the last
/// allocation, and starts as `log`.
pub(crate) fn with_log(capture: &Capture, program: &Program, log: Vec<u8>) -> Capture {
    let size = log.len() as u64;
    let log = Allocation::new(AllocationKind::Buffer, size, Data::Bytes(Arc::new(log)));

    let mut dispatch = capture.dispatch.clone();
    dispatch.program = program.clone();
    dispatch.alternatives.clear();
    for launch in dispatch.launches_mut() {
        launch.args.push(Arg::new(Binding::Buffer(View { allocation: launch.allocations.len(), offset: 0, size })));
        launch.allocations.push(log.clone());
    }
    Capture::new(&capture.folder, dispatch)
}

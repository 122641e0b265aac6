//! A dispatch whose program tells about itself, through one more buffer.

use clreplay_format::{Allocation, AllocationKind, Arg, Binding, Capture, Data, DeviceRecord, Dispatch, Program, View};
use std::sync::Arc;

/// The registers that one group has on NVIDIA's devices, and the most that one work-item can use.
const NVIDIA_REGISTERS: (u64, u64) = (65536, 255);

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

/// The added code takes registers, and NVIDIA's compiler does not know that a large group must still fit.
pub(crate) fn leave_registers_for_the_group(dispatch: &mut Dispatch, device: &DeviceRecord) {
    let Some(local) = &dispatch.launch.work.local else { return };
    let (of_group, of_item) = NVIDIA_REGISTERS;
    let each = of_group / local.iter().product::<u64>().next_multiple_of(128) / 8 * 8;
    if device.extensions.contains("cl_nv_compiler_options") && each < of_item {
        for unit in dispatch.program.units_mut() {
            unit.options += &format!(" -cl-nv-maxrregcount={each}");
        }
    }
}

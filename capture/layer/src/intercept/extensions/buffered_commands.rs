//! `cl_khr_command_buffer`: the commands that run no kernel.
//!
//! Before version 0.9.5 they had no `properties`. Each later argument then comes one place earlier than its name here
//! says, and the last one is never looked at.

use super::record_command::{CommandKind, record_command};
use super::wrappers::wrappers;
use crate::boundary::types::{Handle, VoidPointer};

/// Each entry names the arguments between a command's properties and its sync points.
macro_rules! commands {
    ($($name:ident($($arg:ident),*);)*) => {
        wrappers! {
            wrapper:
            $(fn $name(
                real, buffer: Handle, queue: Handle, properties: usize, $($arg: usize,)*
                sync_count: usize, sync_list: usize, sync_out: usize, mutable_out: usize,
            ) -> i32 {
                let args = [queue, properties, $($arg,)* sync_count, sync_list, sync_out, mutable_out];
                record_command(buffer, args, CommandKind::Other, |buffer, args| {
                    let [queue, properties, $($arg,)* sync_count, sync_list, sync_out, mutable_out] = args;
                    real(buffer, queue, properties, $($arg,)* sync_count, sync_list, sync_out, mutable_out)
                })
            })*
        }
    };
}

commands! {
    clCommandBarrierWithWaitListKHR();
    clCommandSVMMemcpyKHR(target, source, size);
    clCommandSVMMemFillKHR(target, pattern, pattern_size, size);
    clCommandFillImageKHR(image, color, origin, region);
    clCommandFillBufferKHR(target, pattern, pattern_size, offset, size);
    clCommandCopyBufferKHR(source, target, source_offset, target_offset, size);
    clCommandCopyImageKHR(source, target, source_origin, target_origin, region);
    clCommandCopyBufferToImageKHR(source, target, source_offset, target_origin, region);
    clCommandCopyImageToBufferKHR(source, target, source_origin, region, target_offset);
    clCommandCopyBufferRectKHR(
        source, target, source_origin, target_origin, region,
        source_row_pitch, source_slice_pitch, target_row_pitch, target_slice_pitch
    );
}

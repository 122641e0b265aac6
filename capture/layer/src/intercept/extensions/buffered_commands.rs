//! `cl_khr_command_buffer`: the commands that run no kernel.
//!
//! Before version 0.9.5 they had no `properties`. Each later argument then comes one place earlier than its name here
//! says, and the last one is never looked at.

use super::record_command::{CommandKind, record_command};
use super::wrappers::wrappers;
use crate::boundary::types::Handle;
use crate::intercept::hooks::writes::{copy_of_pixels, pixels, rect};
use crate::objects::writes::Write;

/// Each entry names the arguments between a command's properties and its sync points, and says what it writes.
macro_rules! commands {
    ($($name:ident($($arg:ident),*) => $write:expr;)*) => {
        wrappers! {
            wrapper:
            $(fn $name(
                real, buffer: Handle, queue: Handle, properties: usize, $($arg: usize,)*
                sync_count: usize, sync_list: usize, sync_out: usize, mutable_out: usize,
            ) -> i32 {
                #[allow(unused_variables, irrefutable_let_patterns)]
                unsafe fn write(args: &[usize]) -> Write {
                    let &[$($arg,)* ..] = args else { return Write::Anything };
                    $write
                }

                let args = [queue, properties, $($arg,)* sync_count, sync_list, sync_out, mutable_out];
                record_command(buffer, args, CommandKind::Other(write), |buffer, args| {
                    let [queue, properties, $($arg,)* sync_count, sync_list, sync_out, mutable_out] = args;
                    real(buffer, queue, properties, $($arg,)* sync_count, sync_list, sync_out, mutable_out)
                })
            })*
        }
    };
}

commands! {
    clCommandBarrierWithWaitListKHR() => Write::Nothing;
    clCommandSVMMemcpyKHR(target, source, size) => Write::Addressed { address: target, size };
    clCommandSVMMemFillKHR(target, pattern, pattern_size, size) => Write::Addressed { address: target, size };
    clCommandFillImageKHR(image, color, origin, region) => pixels(image, origin as _, region as _);
    clCommandFillBufferKHR(target, pattern, pattern_size, offset, size) => Write::bytes(target, offset, size);
    clCommandCopyBufferKHR(source, target, source_offset, offset, size) => Write::bytes(target, offset, size);
    clCommandCopyImageKHR(source, target, source_origin, origin, region) => pixels(target, origin as _, region as _);
    clCommandCopyBufferToImageKHR(source, target, source_offset, origin, region)
        => pixels(target, origin as _, region as _);
    clCommandCopyImageToBufferKHR(source, target, source_origin, region, offset)
        => copy_of_pixels(source, target, region as _, offset);
    clCommandCopyBufferRectKHR(
        source, target, source_origin, origin, region, source_row_pitch, source_slice_pitch, row_pitch, slice_pitch
    ) => rect(target, origin as _, region as _, [row_pitch, slice_pitch]);
}

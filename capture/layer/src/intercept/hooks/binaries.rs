//! Reading device binaries from programs, and making programs of them.

use super::tracking::{if_accepted, if_created};
use crate::boundary::pointers::slice;
use crate::boundary::table::next;
use crate::boundary::types::{Handle, VoidPointer};
use crate::objects::programs::{self, DeviceBinary, ProgramInput};
use crate::recording::recorder::{Recorder, with_recorder};
use crate::recording::shortage::can_keep_binary;
use clreplay_format::{Code, Program, ProgramFile};
use opencl_sys::{CL_PROGRAM_BINARIES, CL_PROGRAM_BINARY_SIZES};

pub unsafe extern "C" fn clGetProgramInfo(
    program: Handle,
    name: u32,
    room: usize,
    out: VoidPointer,
    size_out: *mut usize,
) -> i32 {
    if out.is_null() || ![CL_PROGRAM_BINARY_SIZES, CL_PROGRAM_BINARIES].contains(&name) {
        return next::clGetProgramInfo(program, name, room, out, size_out);
    }

    let mut own_size = 0;
    let size_out = if size_out.is_null() { &raw mut own_size } else { size_out };
    let status = next::clGetProgramInfo(program, name, room, out, size_out);

    if_accepted(status, || {
        if name == CL_PROGRAM_BINARY_SIZES {
            // The application's room may be larger than the answer.
            programs::told_binary_sizes(program, &words_at(out, room.min(*size_out)));
        } else {
            with_recorder(|recorder| add_origins(recorder, program, room, out));
        }
    })
}

/// The sizes or the addresses in a query's buffer, which need not be aligned.
unsafe fn words_at(out: VoidPointer, bytes: usize) -> Vec<usize> {
    (0..bytes / size_of::<usize>()).map(|index| out.cast::<usize>().add(index).read_unaligned()).collect()
}

unsafe fn add_origins(recorder: &Recorder, program: Handle, room: usize, out: VoidPointer) {
    if recorder.has_failed() {
        return;
    }
    for binary in programs::built_binaries(program) {
        // Some applications give the binary's size as the room, so only the places that the driver has used are read.
        let addresses = words_at(out, room.min((binary.index + 1) * size_of::<usize>()));
        // The application passes NULL for a device whose binary it does not want.
        let address = addresses.get(binary.index).copied().unwrap_or(0);
        if address != 0 && binary.build.is_portable() {
            recorder.origins.add(slice(address as *const u8, binary.size), &binary.build.program);
        }
    }
}

pub unsafe extern "C" fn clCreateProgramWithBinary(
    context: Handle,
    count: u32,
    devices: *const Handle,
    lengths: *const usize,
    binaries: *const *const u8,
    binary_status: *mut i32,
    status: *mut i32,
) -> Handle {
    let program = next::clCreateProgramWithBinary(context, count, devices, lengths, binaries, binary_status, status);
    if_created(program, || {
        if !can_keep_binary(slice(lengths, count as usize).iter().sum()) {
            return;
        }

        let mut loaded = Vec::new();
        for index in 0..count as usize {
            let bytes = slice(*binaries.add(index), *lengths.add(index));
            loaded.push(DeviceBinary { device: *devices.add(index), program: program_of(bytes) });
        }
        programs::created(program, ProgramInput::Binaries(loaded));
    })
}

/// What a capture holds for a binary.
fn program_of(binary: &[u8]) -> Program {
    if let Some(origin) = with_recorder(|recorder| recorder.origins.find(binary)).flatten() {
        return origin;
    }
    Program { options: String::new(), code: Code::Binary(ProgramFile::new("kernel.bin", binary.into())) }
}

//! Reading device binaries from programs, and making programs of them.

use super::tracking::{if_accepted, if_created};
use crate::boundary::pointers::slice;
use crate::boundary::program as driver;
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
    let status = next::clGetProgramInfo(program, name, room, out, size_out);
    if out.is_null() {
        return status;
    }

    if_accepted(status, || match name {
        CL_PROGRAM_BINARY_SIZES => programs::told_binary_sizes(program, &word_for_each_device(program, room, out)),
        CL_PROGRAM_BINARIES => {
            with_recorder(|recorder| add_origins(recorder, program, &word_for_each_device(program, room, out)));
        }
        _ => {}
    })
}

/// The sizes or the addresses in the answer to a query. The application's room may be larger, and need not be aligned.
unsafe fn word_for_each_device(program: Handle, room: usize, out: VoidPointer) -> Vec<usize> {
    let count = driver::devices(program).len();
    if room / size_of::<usize>() < count {
        return Vec::new();
    }
    (0..count).map(|index| out.cast::<usize>().add(index).read_unaligned()).collect()
}

unsafe fn add_origins(recorder: &Recorder, program: Handle, addresses: &[usize]) {
    if recorder.has_failed() {
        return;
    }
    for binary in programs::built_binaries(program) {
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

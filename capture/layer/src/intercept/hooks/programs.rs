//! Creating, compiling and building programs.

use super::build_ends::BuildCall;
use super::tracking::{if_accepted, if_created};
use crate::boundary::device;
use crate::boundary::pointers::{slice, text};
use crate::boundary::table::next;
use crate::boundary::types::{Callback, Handle, VoidPointer};
use crate::log::debug;
use crate::objects::build::Builds;
use crate::objects::programs::{self, HeaderProgram, PROGRAMS, ProgramInput};
use crate::panics::catch_panic;
use crate::recording::checking::builds::Attempt;
use crate::recording::shortage::{can_keep_binary, can_keep_source};
use clreplay_reflect::HeaderRules;
use opencl_sys::CL_SUCCESS;
use std::ffi::CStr;

pub unsafe extern "C" fn clCreateProgramWithSource(
    context: Handle,
    count: u32,
    strings: *const *const u8,
    lengths: *const usize,
    status: *mut i32,
) -> Handle {
    let program = next::clCreateProgramWithSource(context, count, strings, lengths, status);
    if_created(program, || {
        let pieces = source_pieces(slice(strings, count as usize), slice(lengths, count as usize));
        if can_keep_source(pieces.iter().map(|piece| piece.len()).sum()) {
            let text = pieces.concat();
            programs::created(program, ProgramInput::Source { text, header_rules: header_rules(context) });
        }
    })
}

/// The rules of a context's driver. All its devices have the same one.
fn header_rules(context: Handle) -> HeaderRules {
    let record = device::all_in(context).first().map(|&first| device::describe(first));
    HeaderRules::of(&record.unwrap_or_default())
}

unsafe fn source_pieces<'a>(strings: &[*const u8], lengths: &[usize]) -> Vec<&'a [u8]> {
    let mut pieces = Vec::new();
    for (index, &string) in strings.iter().enumerate() {
        let piece = match lengths.get(index) {
            None | Some(0) => CStr::from_ptr(string.cast()).to_bytes(),
            Some(&length) => slice(string, length),
        };
        // A length often counts the NUL, or is that of a larger array.
        pieces.push(CStr::from_bytes_until_nul(piece).map_or(piece, CStr::to_bytes));
    }
    pieces
}

pub unsafe extern "C" fn clCreateProgramWithIL(
    context: Handle,
    il: VoidPointer,
    size: usize,
    status: *mut i32,
) -> Handle {
    track_il_program(next::clCreateProgramWithIL(context, il, size, status), il, size)
}

pub unsafe fn track_il_program(program: Handle, il: VoidPointer, size: usize) -> Handle {
    if_created(program, || {
        if can_keep_binary(size) {
            programs::created(program, ProgramInput::Il(slice(il.cast(), size).to_vec()));
        }
    })
}

pub unsafe extern "C" fn clCreateProgramWithBuiltInKernels(
    context: Handle,
    count: u32,
    devices: *const Handle,
    names: *const u8,
    status: *mut i32,
) -> Handle {
    let program = next::clCreateProgramWithBuiltInKernels(context, count, devices, names, status);
    if_created(program, || programs::created(program, ProgramInput::Other))
}

pub unsafe extern "C" fn clSetProgramSpecializationConstant(
    program: Handle,
    id: u32,
    size: usize,
    value: VoidPointer,
) -> i32 {
    let status = next::clSetProgramSpecializationConstant(program, id, size, value);
    if_accepted(status, || programs::specialized(program, id, slice(value.cast(), size)))
}

pub unsafe extern "C" fn clBuildProgram(
    program: Handle,
    count: u32,
    devices: *const Handle,
    options: *const u8,
    notify: Callback,
    data: VoidPointer,
) -> i32 {
    let earlier = catch_panic(|| programs::building(program, slice(devices, count as usize), &text(options), &[]));
    let call = BuildCall::new(start_attempt("clBuildProgram", program, options), notify, data);
    let (notify, data) = call.callback();
    let status = next::clBuildProgram(program, count, devices, options, notify, data);
    call.returned(program, status);
    undo_if_failed(status, program, earlier.flatten())
}

pub unsafe extern "C" fn clCompileProgram(
    program: Handle,
    count: u32,
    devices: *const Handle,
    options: *const u8,
    header_count: u32,
    headers: *const Handle,
    names: *const *const u8,
    notify: Callback,
    data: VoidPointer,
) -> i32 {
    let earlier = catch_panic(|| {
        let headers = name_headers(slice(headers, header_count as usize), slice(names, header_count as usize));
        programs::building(program, slice(devices, count as usize), &text(options), &headers)
    });
    let call = BuildCall::new(start_attempt("clCompileProgram", program, options), notify, data);
    let (notify, data) = call.callback();
    let status = next::clCompileProgram(program, count, devices, options, header_count, headers, names, notify, data);
    call.returned(program, status);
    undo_if_failed(status, program, earlier.flatten())
}

/// Follows the build of a program that has just been recorded.
unsafe fn start_attempt(call: &'static str, program: Handle, options: *const u8) -> Option<Attempt> {
    catch_panic(|| Some(Attempt::start(call, programs::builds_of(program).pop()?, &text(options))))?
}

unsafe fn name_headers(programs: &[Handle], names: &[*const u8]) -> Vec<HeaderProgram> {
    programs.iter().zip(names).map(|(&program, &name)| HeaderProgram { name: text(name), program }).collect()
}

fn undo_if_failed(status: i32, program: Handle, earlier: Option<Builds>) -> i32 {
    if status != CL_SUCCESS
        && let Some(earlier) = earlier
    {
        catch_panic(|| programs::build_failed(program, earlier));
        debug!("building program {program:#x} failed with OpenCL error {status}");
    }
    status
}

pub unsafe extern "C" fn clRetainProgram(program: Handle) -> i32 {
    if_accepted(next::clRetainProgram(program), || PROGRAMS.retain(program))
}

pub unsafe extern "C" fn clReleaseProgram(program: Handle) -> i32 {
    catch_panic(|| PROGRAMS.release(program));
    next::clReleaseProgram(program)
}

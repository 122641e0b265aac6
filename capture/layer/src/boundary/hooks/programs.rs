use super::{if_accepted, if_created};
use crate::boundary::{Callback, Data, Handle, next, slice, text};
use crate::programs::{self, Builds, Origin, PROGRAMS};
use crate::recorder::guard;
use crate::registry::lock;
use opencl_sys::CL_SUCCESS;
use std::ffi::CStr;
use std::sync::{Arc, Mutex};

pub(super) unsafe extern "C" fn clCreateProgramWithSource(
    context: Handle,
    count: u32,
    strings: *const *const u8,
    lengths: *const usize,
    status: *mut i32,
) -> Handle {
    let program = next::clCreateProgramWithSource(context, count, strings, lengths, status);
    if_created(program, |_| {
        let mut source = Vec::new();
        for (index, &string) in slice(strings, count as usize).iter().enumerate() {
            let piece = match slice(lengths, count as usize).get(index) {
                None | Some(0) => CStr::from_ptr(string.cast()).to_bytes(),
                Some(&length) => slice(string, length),
            };
            // A length often counts the NUL, or is that of a larger array.
            source.extend(piece.iter().take_while(|&&byte| byte != 0));
        }
        programs::created(program, Origin::Source(source));
    })
}

pub(super) unsafe extern "C" fn clCreateProgramWithBinary(
    context: Handle,
    count: u32,
    devices: *const Handle,
    lengths: *const usize,
    binaries: *const *const u8,
    binary_status: *mut i32,
    status: *mut i32,
) -> Handle {
    let program = next::clCreateProgramWithBinary(context, count, devices, lengths, binaries, binary_status, status);
    if_created(program, |_| {
        let each =
            (0..count as usize).map(|at| (*devices.add(at), slice(*binaries.add(at), *lengths.add(at)).to_vec()));
        programs::created(program, Origin::Binaries(each.collect()));
    })
}

pub(super) unsafe extern "C" fn clCreateProgramWithIL(
    context: Handle,
    il: Data,
    size: usize,
    status: *mut i32,
) -> Handle {
    created_from_il(next::clCreateProgramWithIL(context, il, size, status), il, size)
}

pub(super) unsafe fn created_from_il(program: Handle, il: Data, size: usize) -> Handle {
    if_created(program, |_| programs::created(program, Origin::Il(slice(il.cast(), size).to_vec())))
}

pub(super) unsafe extern "C" fn clCreateProgramWithBuiltInKernels(
    context: Handle,
    count: u32,
    devices: *const Handle,
    names: *const u8,
    status: *mut i32,
) -> Handle {
    let program = next::clCreateProgramWithBuiltInKernels(context, count, devices, names, status);
    if_created(program, |_| programs::created(program, Origin::Other))
}

pub(super) unsafe extern "C" fn clSetProgramSpecializationConstant(
    program: Handle,
    id: u32,
    size: usize,
    value: Data,
) -> i32 {
    if_accepted(next::clSetProgramSpecializationConstant(program, id, size, value), |_| {
        programs::specialized(program, id, slice(value.cast(), size));
    })
}

fn undo_if_failed(status: i32, program: Handle, before: Option<Option<Builds>>) -> i32 {
    if let Some(before) = before.flatten().filter(|_| status != CL_SUCCESS) {
        guard(|_| programs::restore(program, before));
    }
    status
}

pub(super) unsafe extern "C" fn clBuildProgram(
    program: Handle,
    count: u32,
    devices: *const Handle,
    options: *const u8,
    notify: Callback,
    data: Data,
) -> i32 {
    let before = guard(|_| programs::building(program, slice(devices, count as usize), &text(options), &[]));
    undo_if_failed(next::clBuildProgram(program, count, devices, options, notify, data), program, before)
}

pub(super) unsafe extern "C" fn clCompileProgram(
    program: Handle,
    count: u32,
    devices: *const Handle,
    options: *const u8,
    header_count: u32,
    headers: *const Handle,
    names: *const *const u8,
    notify: Callback,
    data: Data,
) -> i32 {
    let before = guard(|_| {
        let named = slice(names, header_count as usize).iter().map(|&name| text(name));
        let headers: Vec<_> = named.zip(slice(headers, header_count as usize).iter().copied()).collect();
        programs::building(program, slice(devices, count as usize), &text(options), &headers)
    });
    let status = next::clCompileProgram(program, count, devices, options, header_count, headers, names, notify, data);
    undo_if_failed(status, program, before)
}

type BuildCallback = unsafe extern "C" fn(Handle, Data);

/// A link's callback may come before or after the call returns. Whichever is first records the program.
struct Link {
    builds: Mutex<Option<Builds>>,
    notify: Callback,
    data: usize,
}

impl Link {
    fn made(&self, program: Handle) -> Handle {
        if_created(program, |_| {
            lock(&self.builds).take().into_iter().for_each(|builds| programs::linked(program, builds))
        })
    }
}

pub(super) unsafe extern "C" fn clLinkProgram(
    context: Handle,
    count: u32,
    devices: *const Handle,
    options: *const u8,
    input_count: u32,
    inputs: *const Handle,
    notify: Callback,
    data: Data,
    status: *mut i32,
) -> Handle {
    unsafe extern "C" fn relay(program: Handle, link: Data) {
        let link = Arc::from_raw(link.cast_const().cast::<Link>());
        std::mem::transmute::<Callback, BuildCallback>(link.notify)(link.made(program), link.data as Data);
    }
    let builds = guard(|_| {
        programs::linking(slice(devices, count as usize), &text(options), slice(inputs, input_count as usize))
    });
    let link = Arc::new(Link { builds: Mutex::new(builds), notify, data: data as usize });
    // If the driver rejects the call, this reference is never taken back. Drivers differ on when they still call.
    let (notify, data) = match notify {
        0 => (0, data),
        _ => (relay as BuildCallback as Callback, Arc::into_raw(Arc::clone(&link)) as Data),
    };
    link.made(next::clLinkProgram(context, count, devices, options, input_count, inputs, notify, data, status))
}

pub(super) unsafe extern "C" fn clRetainProgram(program: Handle) -> i32 {
    if_accepted(next::clRetainProgram(program), |_| PROGRAMS.retain(program))
}

pub(super) unsafe extern "C" fn clReleaseProgram(program: Handle) -> i32 {
    guard(|_| PROGRAMS.release(program));
    next::clReleaseProgram(program)
}

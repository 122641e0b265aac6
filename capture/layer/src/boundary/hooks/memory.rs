use super::enqueues::other_command;
use super::events::IN_CALLBACK;
use super::{if_accepted, if_created};
use crate::boundary::snapshot::{SideQueue, host_memory};
use crate::boundary::{Callback, Data, Handle, ImageDesc, ImageFormat, driver, next, properties, slice};
use crate::memory::{self, OBJECTS, SAMPLERS};
use crate::recorder::{Recorder, guard};
use clreplay_format::{Addressing, AllocationKind, Filter, Sampler};
use opencl_sys::*;

/// A larger buffer is filled on the device, since some drivers keep a host copy of whatever it was created from.
const LARGEST_COPIED: usize = 32 << 20;

fn track(object: Handle, hides_copy_flag: bool) -> Handle {
    extern "C" fn destroyed(object: Handle, generation: usize) {
        guard(|_| OBJECTS.remove_if(object, |record| record.generation == generation));
    }
    if_created(object, |_| {
        let (generation, callback) =
            (memory::created(object, hides_copy_flag).generation, destroyed as extern "C" fn(_, _));
        // SAFETY: a live object, and a callback that only compares its data.
        unsafe { next::clSetMemObjectDestructorCallback(object, callback as Callback, generation as Data) };
    })
}

fn zero_fills(recorder: &Recorder) -> bool {
    recorder.settings.zero_fill && recorder.is_capturing()
}

/// Whether the new object has undefined content, and nothing unusual about it.
unsafe fn starts_undefined(list: *const u64, flags: u64, host: Data) -> bool {
    let access = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY | CL_MEM_KERNEL_READ_AND_WRITE;
    let host_access = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
    let ordinary = flags & !(access | host_access | CL_MEM_ALLOC_HOST_PTR) == 0 && properties(list).len() <= 1;
    host.is_null() && ordinary && guard(zero_fills) == Some(true)
}

/// Creates an object from zeros. If that fails, the application's own call gives it the error that it is due.
fn from_zeros(size: Option<usize>, flags: u64, create: impl Fn(u64, Data) -> Handle) -> Option<Handle> {
    let mut zeros = host_memory(size.filter(|&size| size > 0 && flags != 0)?).ok()?;
    Some(track(create(flags | CL_MEM_COPY_HOST_PTR, zeros.as_mut_ptr().cast()), true)).filter(|&object| object != 0)
}

fn side_queue(context: Handle, device: Option<Handle>) -> Option<SideQueue> {
    let device = device.or(driver::context_devices(context).first().copied())?;
    driver::is_at_least(device, (1, 2)).then(|| SideQueue::new(context, device).ok())?
}

pub(super) unsafe fn create_buffer(
    (context, list, flags, size, host): (Handle, *const u64, u64, usize, Data),
    create: impl Fn(u64, Data) -> Handle,
) -> Handle {
    let undefined = starts_undefined(list, flags, host);
    // Drivers differ in what they report for no flags at all, so those are best left alone.
    let copied = (size <= LARGEST_COPIED && flags != 0) || IN_CALLBACK.get();
    from_zeros((undefined && copied).then_some(size), flags, &create).unwrap_or_else(|| {
        let buffer = track(create(flags, host), false);
        if buffer != 0 && undefined && !copied {
            guard(|_| side_queue(context, None).map(|side| side.clear_buffer(buffer, size)));
        }
        buffer
    })
}

pub(super) unsafe extern "C" fn clCreateBuffer(
    context: Handle,
    flags: u64,
    size: usize,
    host: Data,
    status: *mut i32,
) -> Handle {
    create_buffer((context, std::ptr::null(), flags, size, host), |flags, host| {
        next::clCreateBuffer(context, flags, size, host, status)
    })
}

pub(super) unsafe extern "C" fn clCreateBufferWithProperties(
    context: Handle,
    list: *const u64,
    flags: u64,
    size: usize,
    host: Data,
    status: *mut i32,
) -> Handle {
    create_buffer((context, list, flags, size, host), |flags, host| {
        next::clCreateBufferWithProperties(context, list, flags, size, host, status)
    })
}

pub(super) unsafe extern "C" fn clCreateSubBuffer(
    parent: Handle,
    flags: u64,
    kind: u32,
    region: Data,
    status: *mut i32,
) -> Handle {
    track(next::clCreateSubBuffer(parent, flags, kind, region, status), memory::hides_copy_flag(parent))
}

pub(super) unsafe extern "C" fn clCreatePipe(
    context: Handle,
    flags: u64,
    size: u32,
    count: u32,
    list: *const u64,
    status: *mut i32,
) -> Handle {
    track(next::clCreatePipe(context, flags, size, count, list, status), false)
}

/// What the application said about a new image. `ordinary` is false with a pitch, mipmaps or samples.
struct NewImage {
    kind: u32,
    extents: [usize; 4],
    parent: Handle,
    ordinary: bool,
}

impl NewImage {
    unsafe fn of(desc: *const ImageDesc) -> Option<Self> {
        desc.as_ref().map(|desc| Self {
            kind: desc.image_type,
            extents: [desc.image_width, desc.image_height, desc.image_depth, desc.image_array_size],
            parent: desc.buffer as Handle,
            ordinary: desc.image_row_pitch | desc.image_slice_pitch == 0 && desc.num_mip_levels | desc.num_samples == 0,
        })
    }
}

unsafe fn create_image(
    (list, flags, format, host): (*const u64, u64, *const ImageFormat, Data),
    new: Option<NewImage>,
    create: impl Fn(u64, Data) -> Handle,
) -> Handle {
    let parent = new.as_ref().map_or(0, |new| new.parent);
    let undefined = new.filter(|new| new.ordinary && parent == 0 && starts_undefined(list, flags, host));
    let image = undefined.and_then(|new| driver::image_of(new.kind, format.as_ref()?, flags, new.extents));
    from_zeros(image.map(|image| image.size() as usize), flags, &create)
        .unwrap_or_else(|| track(create(flags, host), memory::hides_copy_flag(parent)))
}

pub(super) unsafe extern "C" fn clCreateImage(
    context: Handle,
    flags: u64,
    format: *const ImageFormat,
    desc: *const ImageDesc,
    host: Data,
    status: *mut i32,
) -> Handle {
    create_image((std::ptr::null(), flags, format, host), NewImage::of(desc), |flags, host| {
        next::clCreateImage(context, flags, format, desc, host, status)
    })
}

pub(super) unsafe extern "C" fn clCreateImageWithProperties(
    context: Handle,
    list: *const u64,
    flags: u64,
    format: *const ImageFormat,
    desc: *const ImageDesc,
    host: Data,
    status: *mut i32,
) -> Handle {
    create_image((list, flags, format, host), NewImage::of(desc), |flags, host| {
        next::clCreateImageWithProperties(context, list, flags, format, desc, host, status)
    })
}

pub(super) unsafe extern "C" fn clCreateImage2D(
    context: Handle,
    flags: u64,
    format: *const ImageFormat,
    width: usize,
    height: usize,
    pitch: usize,
    host: Data,
    status: *mut i32,
) -> Handle {
    let new = NewImage { kind: CL_MEM_OBJECT_IMAGE2D, extents: [width, height, 0, 0], parent: 0, ordinary: pitch == 0 };
    create_image((std::ptr::null(), flags, format, host), Some(new), |flags, host| {
        next::clCreateImage2D(context, flags, format, width, height, pitch, host, status)
    })
}

pub(super) unsafe extern "C" fn clCreateImage3D(
    context: Handle,
    flags: u64,
    format: *const ImageFormat,
    width: usize,
    height: usize,
    depth: usize,
    row_pitch: usize,
    slice_pitch: usize,
    host: Data,
    status: *mut i32,
) -> Handle {
    let ordinary = row_pitch | slice_pitch == 0;
    let new = NewImage { kind: CL_MEM_OBJECT_IMAGE3D, extents: [width, height, depth, 0], parent: 0, ordinary };
    create_image((std::ptr::null(), flags, format, host), Some(new), |flags, host| {
        next::clCreateImage3D(context, flags, format, width, height, depth, row_pitch, slice_pitch, host, status)
    })
}

pub(super) unsafe extern "C" fn clGetMemObjectInfo(
    object: Handle,
    name: u32,
    room: usize,
    out: Data,
    size_out: *mut usize,
) -> i32 {
    if_accepted(next::clGetMemObjectInfo(object, name, room, out, size_out), |_| {
        if name == CL_MEM_FLAGS && !out.is_null() && memory::hides_copy_flag(object) {
            let flags = out.cast::<u64>();
            flags.write_unaligned(flags.read_unaligned() & !CL_MEM_COPY_HOST_PTR);
        }
    })
}

pub(super) unsafe extern "C" fn clCreateSampler(
    context: Handle,
    normalized: u32,
    addressing: u32,
    filter: u32,
    status: *mut i32,
) -> Handle {
    let names = [CL_SAMPLER_NORMALIZED_COORDS, CL_SAMPLER_ADDRESSING_MODE, CL_SAMPLER_FILTER_MODE];
    let sampler = next::clCreateSampler(context, normalized, addressing, filter, status);
    track_sampler(sampler, names.into_iter().zip([normalized, addressing, filter]))
}

pub(super) unsafe extern "C" fn clCreateSamplerWithProperties(
    context: Handle,
    list: *const u64,
    status: *mut i32,
) -> Handle {
    let sampler = next::clCreateSamplerWithProperties(context, list, status);
    track_sampler(sampler, properties(list).as_chunks().0.iter().map(|&[name, value]| (name as u32, value as u32)))
}

fn track_sampler(handle: Handle, mut properties: impl Iterator<Item = (u32, u32)>) -> Handle {
    if_created(handle, |_| {
        let sampler = properties.try_fold(Sampler::default(), |sampler, (name, value)| match name {
            CL_SAMPLER_NORMALIZED_COORDS => Some(Sampler { normalized: value != 0, ..sampler }),
            CL_SAMPLER_ADDRESSING_MODE => Some(Sampler { addressing: Addressing::from_value(value)?, ..sampler }),
            CL_SAMPLER_FILTER_MODE => Some(Sampler { filter: Filter::from_value(value)?, ..sampler }),
            _ => None,
        });
        SAMPLERS.insert(handle, sampler);
    })
}

pub(super) unsafe fn track_addressed(
    address: Data,
    size: usize,
    kind: AllocationKind,
    context: Handle,
    device: Handle,
) -> Data {
    if_created(address as Handle, |recorder| {
        memory::allocated(context, address as usize, size, kind);
        let on_device = matches!(kind, AllocationKind::Svm | AllocationKind::UsmDevice);
        if zero_fills(recorder) && (!on_device || driver::context_devices(context).into_iter().all(driver::is_cpu)) {
            address.write_bytes(0, size);
        } else if zero_fills(recorder) && !IN_CALLBACK.get() {
            side_queue(context, Some(device).filter(|&device| device != 0))
                .map(|side| side.clear_addressed(address, size, kind));
        }
    });
    address
}

pub(super) unsafe extern "C" fn clSVMAlloc(context: Handle, flags: u64, size: usize, alignment: u32) -> Data {
    let kind = match flags {
        _ if flags & CL_MEM_SVM_ATOMICS != 0 => AllocationKind::SvmAtomics,
        _ if flags & CL_MEM_SVM_FINE_GRAIN_BUFFER != 0 => AllocationKind::SvmFine,
        _ => AllocationKind::Svm,
    };
    track_addressed(next::clSVMAlloc(context, flags, size, alignment), size, kind, context, 0)
}

pub(super) unsafe extern "C" fn clSVMFree(context: Handle, address: Data) {
    guard(|_| memory::freeing(address as usize));
    next::clSVMFree(context, address);
}

pub(super) unsafe extern "C" fn clEnqueueSVMFree(
    queue: Handle,
    count: u32,
    addresses: *const Data,
    free: Callback,
    data: Data,
    wait_count: u32,
    wait: *const Handle,
    event: *mut Handle,
) -> i32 {
    // Forgotten first, since the addresses may be given out again before the call returns. A callback frees by itself.
    let freed = slice(addresses, if free == 0 { count as usize } else { 0 });
    let forgotten = guard(|_| freed.iter().filter_map(|&address| memory::forget(address as usize)).collect::<Vec<_>>());
    let status =
        other_command(queue, || next::clEnqueueSVMFree(queue, count, addresses, free, data, wait_count, wait, event));
    for kept in forgotten.into_iter().flatten().filter(|_| status != CL_SUCCESS) {
        memory::allocated(kept.context, kept.address, kept.size, kept.kind);
    }
    status
}

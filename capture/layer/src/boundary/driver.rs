//! The layer's own queries and calls, as safe functions.

use super::{Data, Handle, ImageFormat, list_pointer, next};
use clreplay_format::{Access, ChannelOrder, ChannelType, DeviceRecord, Image, ImageKind, Param, names};
use opencl_sys::*;
use std::ffi::CString;
use std::ptr::null_mut;

pub type Result<T> = std::result::Result<T, String>;

pub(super) fn check(status: i32, what: &str) -> Result<()> {
    if status == CL_SUCCESS { Ok(()) } else { Err(format!("{what} failed with OpenCL error {status}")) }
}

/// The end of any `clGet*Info` call.
trait Query: Fn(usize, Data, *mut usize) -> i32 {}
impl<F: Fn(usize, Data, *mut usize) -> i32> Query for F {}

macro_rules! query {
    ($function:ident($($arg:expr),*)) => {
        // SAFETY: `value` and `list` pass a buffer of the size that they name.
        |room: usize, out: Data, size_out: *mut usize| unsafe { next::$function($($arg,)* room, out, size_out) }
    };
}

fn value<T: Default>(query: impl Query) -> Result<T> {
    let mut value = T::default();
    check(query(size_of::<T>(), (&raw mut value).cast(), null_mut()), "a query").map(|()| value)
}

fn list<T: Default + Clone>(query: impl Query) -> Option<Vec<T>> {
    let mut size = 0;
    check(query(0, null_mut(), &mut size), "").ok()?;
    let mut items = vec![T::default(); size.div_ceil(size_of::<T>())];
    (size == 0 || query(size, items.as_mut_ptr().cast(), null_mut()) == CL_SUCCESS).then_some(items)
}

fn string(query: impl Query) -> Option<String> {
    list::<u8>(query).map(|bytes| String::from_utf8_lossy(&bytes).trim_end_matches('\0').trim().into())
}

/// One reference to an object, released on drop.
pub struct Owned(Handle, unsafe fn(Handle) -> i32);

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: the reference is ours, and the function is the one for its kind.
        unsafe { self.1(self.0) };
    }
}

impl Owned {
    /// Takes a reference that a call has just given us.
    pub(super) fn created(
        make: impl FnOnce(*mut i32) -> Handle,
        release: unsafe fn(Handle) -> i32,
        what: &str,
    ) -> Result<Self> {
        let mut status = CL_INVALID_OPERATION;
        let handle = make(&mut status);
        check(status, what).map(|()| Self(handle, release))
    }

    /// Takes the reference that an enqueue has just given us.
    pub fn event(handle: Handle) -> Self {
        Self(handle, next::clReleaseEvent)
    }

    /// Like [`Self::event`], for one that may be a stand-in.
    pub fn application_event(handle: Handle) -> Self {
        Self(handle, |event| {
            crate::events::releasing(event);
            Self::event(event);
            CL_SUCCESS
        })
    }

    pub fn retain_event(handle: Handle) -> Self {
        // SAFETY: the driver has accepted this event in the call that is under way.
        unsafe { next::clRetainEvent(handle) };
        Self::event(handle)
    }

    pub(super) fn retain_memory(handle: Handle) -> Result<Self> {
        // SAFETY: a live memory object.
        check(unsafe { next::clRetainMemObject(handle) }, "clRetainMemObject")
            .map(|()| Self(handle, next::clReleaseMemObject))
    }

    pub fn handle(&self) -> Handle {
        self.0
    }

    /// Gives the reference away.
    pub fn hand_over(self) -> Handle {
        std::mem::ManuallyDrop::new(self).0
    }

    /// Waits for an event. False if its command failed.
    pub fn completes(&self) -> bool {
        // SAFETY: a list of one live event.
        unsafe { next::clWaitForEvents(1, &self.0) == CL_SUCCESS && self.status() >= CL_COMPLETE }
    }

    /// Like [`Self::completes`], but it only watches, and leaves it to the application to drive the queue.
    pub fn is_seen_to_complete(&self) -> bool {
        while !self.has_ended() {
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        self.status() == CL_COMPLETE
    }

    fn status(&self) -> i32 {
        value(query!(clGetEventInfo(self.0, CL_EVENT_COMMAND_EXECUTION_STATUS))).unwrap_or(CL_INVALID_EVENT)
    }

    pub fn has_ended(&self) -> bool {
        self.status() <= CL_COMPLETE
    }

    pub fn duration(&self) -> Option<u64> {
        let time = |name| value::<u64>(query!(clGetEventProfilingInfo(self.0, name))).ok();
        time(CL_PROFILING_COMMAND_END)?.checked_sub(time(CL_PROFILING_COMMAND_START)?)
    }
}

/// A user event that completes when it is dropped.
pub struct Gate(Owned);

impl Gate {
    pub fn new(context: Handle) -> Result<Self> {
        // SAFETY: the context of a live queue.
        let create = |status| unsafe { next::clCreateUserEvent(context, status) };
        Owned::created(create, next::clReleaseEvent, "clCreateUserEvent").map(Self)
    }

    pub fn handle(&self) -> Handle {
        self.0.0
    }

    pub fn open(self) -> Owned {
        Owned::retain_event(self.handle())
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        // SAFETY: our own user event, completed only here.
        unsafe { next::clSetUserEventStatus(self.handle(), CL_COMPLETE) };
    }
}

pub struct Queue {
    pub handle: Handle,
    pub context: Handle,
    pub device: Handle,
    pub in_order: bool,
}

pub fn queue(handle: Handle) -> Result<Queue> {
    let properties: u64 = value(query!(clGetCommandQueueInfo(handle, CL_QUEUE_PROPERTIES)))?;
    Ok(Queue {
        handle,
        context: value(query!(clGetCommandQueueInfo(handle, CL_QUEUE_CONTEXT)))?,
        device: value(query!(clGetCommandQueueInfo(handle, CL_QUEUE_DEVICE)))?,
        in_order: properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0,
    })
}

impl Queue {
    /// A command that does nothing, and waits for `wait` and for whatever the queue orders before it.
    pub fn marker(&self, wait: &[Handle]) -> Result<Owned> {
        if !is_at_least(self.device, (1, 2)) {
            return Err("capturing needs OpenCL 1.2 or later".into());
        }
        let (count, wait, mut event) = (wait.len() as u32, list_pointer(wait), 0);
        let status = if self.in_order {
            // SAFETY: a live queue and a list of that length.
            unsafe { next::clEnqueueMarkerWithWaitList(self.handle, count, wait, &mut event) }
        } else {
            // PoCL's markers wait for all earlier commands, whatever their list says. A tiny fill does not.
            let (word, size) = (create_buffer(self.context, CL_MEM_READ_WRITE, 4)?, 4);
            // SAFETY: as above. The pattern is copied, and the buffer lives until its commands have run.
            unsafe {
                next::clEnqueueFillBuffer(
                    self.handle,
                    word.0,
                    &mut 0u32 as *mut _ as Data,
                    size,
                    0,
                    size,
                    count,
                    wait,
                    &mut event,
                )
            }
        };
        check(status, "enqueuing a marker").map(|()| Owned::event(event))
    }

    /// Oclgrind runs commands on whichever thread waits for them, and breaks if two threads do.
    pub fn allows_one_waiter(&self) -> bool {
        device_text(self.device, CL_DEVICE_NAME).starts_with("Oclgrind")
    }

    /// Its device, and then those that it is a part of. A program may have been built for any of them.
    pub fn lineage(&self) -> Vec<Handle> {
        let parent =
            |&device: &Handle| value(query!(clGetDeviceInfo(device, CL_DEVICE_PARENT_DEVICE))).ok().filter(|&p| p != 0);
        std::iter::successors(Some(self.device), parent).take(8).collect()
    }
}

pub(super) fn create_buffer(context: Handle, flags: u64, size: usize) -> Result<Owned> {
    // SAFETY: a live context.
    let create = |status| unsafe { next::clCreateBuffer(context, flags, size, null_mut(), status) };
    Owned::created(create, next::clReleaseMemObject, "clCreateBuffer")
}

pub(super) fn event_queue(event: Handle) -> Handle {
    value(query!(clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE))).unwrap_or(0)
}

fn device_text(device: Handle, name: u32) -> String {
    string(query!(clGetDeviceInfo(device, name))).unwrap_or_default()
}

/// Older drivers have no entries for newer calls, and the loader would jump to nothing.
pub(super) fn is_at_least(device: Handle, wanted: (u32, u32)) -> bool {
    let text = device_text(device, CL_DEVICE_VERSION);
    let version = text.split_whitespace().nth(1).and_then(|number| number.split_once('.'));
    version.and_then(|(major, minor)| major.parse().ok().zip(minor.parse().ok())).is_none_or(|found| found >= wanted)
}

pub(super) fn platform(device: Handle) -> Handle {
    value(query!(clGetDeviceInfo(device, CL_DEVICE_PLATFORM))).unwrap_or(0)
}

pub(super) fn is_cpu(device: Handle) -> bool {
    value(query!(clGetDeviceInfo(device, CL_DEVICE_TYPE))).is_ok_and(|kind: u64| kind & CL_DEVICE_TYPE_CPU != 0)
}

pub(super) fn context_devices(context: Handle) -> Vec<Handle> {
    list(query!(clGetContextInfo(context, CL_CONTEXT_DEVICES))).unwrap_or_default()
}

pub fn device_record(device: Handle) -> DeviceRecord {
    let platform = platform(device);
    DeviceRecord {
        name: device_text(device, CL_DEVICE_NAME),
        platform: string(query!(clGetPlatformInfo(platform, CL_PLATFORM_NAME))).unwrap_or_default(),
        vendor: device_text(device, CL_DEVICE_VENDOR),
        driver: device_text(device, CL_DRIVER_VERSION),
        version: device_text(device, CL_DEVICE_VERSION),
        address_bits: value(query!(clGetDeviceInfo(device, CL_DEVICE_ADDRESS_BITS))).unwrap_or(0),
        extensions: device_text(device, CL_DEVICE_EXTENSIONS).split_whitespace().collect::<Vec<_>>().join(" "),
    }
}

/// The packed version of one of a device's extensions.
pub(super) fn extension_version(device: Handle, name: &str) -> Option<u32> {
    let all: Vec<u8> = list(query!(clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS_WITH_VERSION)))?;
    let entries = all.chunks_exact(size_of::<cl_name_version>()).filter_map(|entry| entry.split_first_chunk());
    let mut named = entries.filter(|(_, text)| text.split(|&byte| byte == 0).next() == Some(name.as_bytes()));
    named.next().map(|(version, _)| u32::from_ne_bytes(*version))
}

/// # Safety
/// `F` must be the type of a pointer to the function of that name.
pub(super) unsafe fn extension<F>(platform: Handle, name: &std::ffi::CStr) -> Result<F> {
    // SAFETY: a live platform, and the caller's promise.
    unsafe {
        let address = next::clGetExtensionFunctionAddressForPlatform(platform, name.as_ptr().cast());
        if address.is_null() {
            Err(format!("the platform lacks {name:?}"))
        } else {
            Ok(std::mem::transmute_copy(&address))
        }
    }
}

pub fn program_devices(program: Handle) -> Vec<Handle> {
    list(query!(clGetProgramInfo(program, CL_PROGRAM_DEVICES))).unwrap_or_default()
}

pub fn kernel_names(program: Handle) -> Vec<String> {
    let list = string(query!(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES))).unwrap_or_default();
    list.split(';').map(|name| names::declared(name.trim()).into()).collect()
}

pub fn program_variable_size(program: Handle, device: Handle) -> usize {
    let supported =
        value(query!(clGetDeviceInfo(device, CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE))).is_ok_and(|most: usize| most > 0);
    let size = || value(query!(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE)));
    if supported { size().unwrap_or(0) } else { 0 }
}

pub fn kernel_name(kernel: Handle) -> String {
    names::declared(&string(query!(clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME))).unwrap_or_default()).into()
}

pub fn argument_count(kernel: Handle) -> usize {
    value::<u32>(query!(clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS))).unwrap_or(0) as usize
}

/// None unless the program happens to have argument info: asking for it would change what the application sees.
pub fn params(kernel: Handle, count: usize) -> Option<Vec<Param>> {
    let param = |index| {
        let info =
            |name| move |room, out, size_out| query!(clGetKernelArgInfo(kernel, index, name))(room, out, size_out);
        Some(Param::from_arg_info(
            string(info(CL_KERNEL_ARG_NAME))?,
            string(info(CL_KERNEL_ARG_TYPE_NAME)).filter(|name| !name.is_empty())?,
            value(info(CL_KERNEL_ARG_ADDRESS_QUALIFIER)).ok()?,
            value(info(CL_KERNEL_ARG_ACCESS_QUALIFIER)).ok()?,
            value(info(CL_KERNEL_ARG_TYPE_QUALIFIER)).ok()?,
        ))
    };
    (0..count as u32).map(param).collect()
}

pub fn create_kernel(program: Handle, name: &str) -> Option<Owned> {
    names::spellings(name).into_iter().find_map(|name| {
        let name = CString::new(name).ok()?;
        // SAFETY: a program that a live kernel keeps alive, and a C string.
        let create = |status| unsafe { next::clCreateKernel(program, name.as_ptr().cast(), status) };
        Owned::created(create, next::clReleaseKernel, "").ok()
    })
}

pub fn accepts_null(kernel: &Owned, index: usize, size: usize) -> bool {
    // SAFETY: a kernel of our own, which never runs.
    unsafe { next::clSetKernelArg(kernel.0, index as u32, size, null_mut()) == CL_SUCCESS }
}

#[derive(Clone)]
pub struct MemoryInfo {
    pub handle: Handle,
    pub is_buffer: bool,
    pub size: usize,
    /// The buffer or image that this is a view of, and where in it.
    pub parent: Option<Handle>,
    pub offset: usize,
    /// Zero without `CL_MEM_USE_HOST_PTR`.
    pub host_pointer: usize,
    pub flags: u64,
    kind: u32,
}

pub fn memory_info(handle: Handle) -> Result<MemoryInfo> {
    let word = |name| value::<usize>(query!(clGetMemObjectInfo(handle, name)));
    let kind = value(query!(clGetMemObjectInfo(handle, CL_MEM_TYPE)))?;
    let flags: u64 = value(query!(clGetMemObjectInfo(handle, CL_MEM_FLAGS)))?;
    let is_buffer = kind == CL_MEM_OBJECT_BUFFER;
    let backing =
        || ImageKind::from_value(kind).and_then(|_| value(query!(clGetImageInfo(handle, CL_IMAGE_BUFFER))).ok());
    let parent =
        word(CL_MEM_ASSOCIATED_MEMOBJECT).ok().filter(|&parent| parent != 0).or_else(backing).filter(|&p| p != 0);
    let offset = if is_buffer && parent.is_some() { word(CL_MEM_OFFSET)? } else { 0 };
    let host_pointer = if flags & CL_MEM_USE_HOST_PTR != 0 { word(CL_MEM_HOST_PTR)? } else { 0 };
    Ok(MemoryInfo { handle, is_buffer, size: word(CL_MEM_SIZE)?, parent, offset, host_pointer, flags, kind })
}

/// None for a kind or a format that only a vendor defines.
pub(super) fn image_of(
    kind: u32,
    format: &ImageFormat,
    flags: u64,
    [width, height, depth, layers]: [usize; 4],
) -> Option<Image> {
    let kind = ImageKind::from_value(kind)?;
    let region = match kind {
        ImageKind::OneD | ImageKind::OneDBuffer => [width, 1, 1],
        ImageKind::OneDArray => [width, layers, 1],
        ImageKind::TwoD => [width, height, 1],
        ImageKind::TwoDArray => [width, height, layers],
        ImageKind::ThreeD => [width, height, depth],
    };
    Some(Image {
        kind,
        order: ChannelOrder::from_value(format.image_channel_order)?,
        channel_type: ChannelType::from_value(format.image_channel_data_type)?,
        access: Access::from_value((flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY)) as u32)
            .unwrap_or(Access::ReadWrite),
        region: region.map(|extent| extent as u64),
        row_pitch: None,
    })
}

impl MemoryInfo {
    /// Fails with what the object is instead.
    pub fn image(&self) -> Result<Image> {
        if ImageKind::from_value(self.kind).is_none() {
            return Err(if self.kind == CL_MEM_OBJECT_PIPE { "a pipe" } else { "a vendor object" }.into());
        }
        let word = |name| value::<usize>(query!(clGetImageInfo(self.handle, name))).unwrap_or(0);
        let count = |name| value::<u32>(query!(clGetImageInfo(self.handle, name))).unwrap_or(0);
        if count(CL_IMAGE_NUM_MIP_LEVELS) > 1 || count(CL_IMAGE_NUM_SAMPLES) > 1 {
            return Err("an image with mipmaps or several samples".into());
        }
        let [image_channel_order, image_channel_data_type] =
            value(query!(clGetImageInfo(self.handle, CL_IMAGE_FORMAT)))?;
        let format = ImageFormat { image_channel_order, image_channel_data_type };
        let extents = [CL_IMAGE_WIDTH, CL_IMAGE_HEIGHT, CL_IMAGE_DEPTH, CL_IMAGE_ARRAY_SIZE].map(word);
        let mut image = image_of(self.kind, &format, self.flags, extents)
            .filter(|image| image.pixel_size() == word(CL_IMAGE_ELEMENT_SIZE) as u64)
            .ok_or("an image in a vendor's format")?;
        if image.kind == ImageKind::TwoD
            && self.parent.is_some_and(|parent| memory_info(parent).is_ok_and(|p| p.is_buffer))
        {
            image.row_pitch = Some(word(CL_IMAGE_ROW_PITCH) as u64).filter(|&pitch| pitch != 0);
        }
        Ok(image)
    }
}

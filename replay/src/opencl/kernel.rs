//! A kernel: its parameters, its arguments and its run.

use super::addressed_memory::AddressedMemory;
use super::call::{Raw, c_string, call, check, check_run, query_string, query_value};
use super::declarations::Declarations;
use super::event::Event;
use super::memory_object::MemoryObject;
use super::object::Object;
use super::open_device::OpenDevice;
use super::program::DeviceProgram;
use crate::error::{Error, Result};
use clreplay_format::{Param, Sampler, WorkSizes, names};
use opencl_sys::*;
use std::ptr::{null, null_mut};
use std::rc::Rc;
use std::time::Duration;

type SetUsmArgument = unsafe extern "C" fn(Raw, u32, Raw) -> i32;

pub(crate) struct Kernel {
    object: Object,
    /// What the arguments refer to, apart from the allocations.
    argument_objects: Vec<Object>,
    name: String,
    declarations: Option<Rc<Declarations>>,
}

impl Kernel {
    pub(crate) fn new(program: &DeviceProgram, name: &str) -> Result<Self> {
        for spelling in names::spellings(name) {
            let Ok(spelling) = c_string(&spelling) else { continue };
            let create = |status: &mut i32| call!(clCreateKernel(program.handle(), spelling.as_ptr(), status));
            if let Ok(object) = Object::create(create, |kernel| call!(clReleaseKernel(kernel)), "creating a kernel") {
                let declarations = program.declarations.clone();
                return Ok(Self { object, argument_objects: Vec::new(), name: name.into(), declarations });
            }
        }
        let known = program.kernel_names();
        if known.iter().any(|known| known == name) {
            return Err(Error::Replay(format!("the driver has built the kernel `{name}`, and refuses to create it")));
        }
        Err(Error::Replay(format!("the program has no kernel `{name}`; it has: {}", known.join(", "))))
    }

    /// Its parameters, with None for each that nothing is known about.
    pub(crate) fn params(&self) -> Vec<Option<Param>> {
        let kernel = self.object.handle();
        let count = query_value(|room, out, size| call!(clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, room, out, size)));

        let mut params: Vec<_> = (0..count.unwrap_or(0)).map(|index| self.param(index)).collect();
        if let Some(declarations) = &self.declarations {
            declarations.complete(&self.name, &mut params);
        }
        params
    }

    fn param(&self, index: u32) -> Option<Param> {
        let kernel = self.object.handle();
        let info = |name| move |room, out, size| call!(clGetKernelArgInfo(kernel, index, name, room, out, size));

        let name = query_string(info(CL_KERNEL_ARG_NAME))?;
        let type_name = query_string(info(CL_KERNEL_ARG_TYPE_NAME))?;
        if type_name.is_empty() {
            return None;
        }
        let address = query_value(info(CL_KERNEL_ARG_ADDRESS_QUALIFIER))?;
        let access = query_value(info(CL_KERNEL_ARG_ACCESS_QUALIFIER))?;
        let qualifiers = query_value(info(CL_KERNEL_ARG_TYPE_QUALIFIER))?;
        Some(Param::from_arg_info(name, type_name, address, access, qualifiers))
    }

    /// The bytes of its local variables, and of the local arguments that are set.
    pub(crate) fn local_memory(&self, device: &OpenDevice) -> u64 {
        self.work_group_info(device, CL_KERNEL_LOCAL_MEM_SIZE)
    }

    /// The most work-items in one of its groups, or 0 if the driver does not say.
    pub(crate) fn max_group_size(&self, device: &OpenDevice) -> u64 {
        self.work_group_info::<usize>(device, CL_KERNEL_WORK_GROUP_SIZE) as u64
    }

    /// The local size that its source demands, if any.
    pub(crate) fn required_local_size(&self, device: &OpenDevice) -> Option<[usize; 3]> {
        let size: [usize; 3] = self.work_group_info(device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
        if size == [0; 3] { None } else { Some(size) }
    }

    fn work_group_info<T: Default>(&self, device: &OpenDevice, name: u32) -> T {
        let kernel = self.object.handle();
        let query = |room, out, size| call!(clGetKernelWorkGroupInfo(kernel, device.id(), name, room, out, size));
        query_value(query).unwrap_or_default()
    }

    fn set(&self, index: usize, size: usize, value: *const u8) -> Result<()> {
        let status = call!(clSetKernelArg(self.object.handle(), index as u32, size, value.cast()));
        check(status, &format!("setting argument {index} ({size} bytes)"))
    }

    pub(crate) fn set_value(&self, index: usize, bytes: &[u8]) -> Result<()> {
        self.set(index, bytes.len(), bytes.as_ptr())
    }

    pub(crate) fn set_local(&self, index: usize, size: u64) -> Result<()> {
        self.set(index, size as usize, null())
    }

    pub(crate) fn set_null(&self, index: usize) -> Result<()> {
        self.set_value(index, &0usize.to_ne_bytes())
    }

    pub(crate) fn set_memory(&mut self, index: usize, memory: MemoryObject) -> Result<()> {
        self.set_object(index, memory.object)
    }

    pub(crate) fn set_sampler(&mut self, device: &OpenDevice, index: usize, sampler: &Sampler) -> Result<()> {
        let normalized = if sampler.normalized { CL_TRUE } else { CL_FALSE };
        let addressing = sampler.addressing as u32;
        let filter = sampler.filter as u32;

        let create =
            |status: &mut i32| call!(clCreateSampler(device.context(), normalized, addressing, filter, status));
        let object = Object::create(create, |sampler| call!(clReleaseSampler(sampler)), "creating a sampler")?;
        self.set_object(index, object)
    }

    fn set_object(&mut self, index: usize, object: Object) -> Result<()> {
        self.set_value(index, &(object.handle() as usize).to_ne_bytes())?;
        self.argument_objects.push(object);
        Ok(())
    }

    pub(crate) fn set_pointer(
        &self,
        device: &OpenDevice,
        index: usize,
        memory: &AddressedMemory,
        offset: usize,
    ) -> Result<()> {
        let kernel = self.object.handle();
        let pointer = (memory.address() + offset) as Raw;
        let status = if memory.is_usm() {
            // SAFETY: that is the function's type, and the pointer leads into a live allocation.
            unsafe {
                let set: SetUsmArgument = device.extension(c"clSetKernelArgMemPointerINTEL")?;
                Some(set(kernel, index as u32, pointer))
            }
        } else {
            call!(clSetKernelArgSVMPointer(kernel, index as u32, pointer))
        };
        check(status, &format!("setting argument {index} to a pointer"))
    }

    /// Declares the allocations that the kernel may reach through stored pointers.
    pub(crate) fn declare_reachable(&self, allocations: &[&AddressedMemory]) -> Result<()> {
        let mut svm_addresses = Vec::new();
        let mut usm_addresses = Vec::new();
        for allocation in allocations {
            if allocation.is_usm() {
                usm_addresses.push(allocation.address());
            } else {
                svm_addresses.push(allocation.address());
            }
        }

        if !usm_addresses.is_empty() {
            // Intel's CPU runtime refuses a list of USM pointers without these.
            self.set_exec_info(CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL, &[CL_TRUE]);
            self.set_exec_info(CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL, &[CL_TRUE]);
            self.set_exec_info(CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL, &[CL_TRUE]);
        }
        self.declare_addresses(CL_KERNEL_EXEC_INFO_SVM_PTRS, &svm_addresses)?;
        self.declare_addresses(CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL, &usm_addresses)
    }

    fn declare_addresses(&self, name: u32, addresses: &[usize]) -> Result<()> {
        if addresses.is_empty() {
            return Ok(());
        }
        check(self.set_exec_info(name, addresses), "clSetKernelExecInfo")
    }

    fn set_exec_info<T>(&self, name: u32, values: &[T]) -> Option<i32> {
        call!(clSetKernelExecInfo(self.object.handle(), name, size_of_val(values), values.as_ptr().cast()))
    }

    /// Runs to the end, and returns the time on the device. `started` is called when only the run itself is left.
    pub(crate) fn run(&self, device: &OpenDevice, work: &WorkSizes, started: impl FnOnce()) -> Result<Duration> {
        let event = if device.info.compiles_at_launch() {
            let event = self.enqueue(device, work)?;
            call!(clFlush(device.queue()));
            event.wait_for_start();
            started();
            event
        } else {
            started();
            self.enqueue(device, work)?
        };

        check_run(event.wait_for_end())?;
        check_run(call!(clFinish(device.queue())))?;
        Ok(event.duration())
    }

    fn enqueue(&self, device: &OpenDevice, work: &WorkSizes) -> Result<Event> {
        let global = native_sizes(&work.global);
        let local = work.local.as_deref().map(native_sizes);
        let offset = work.offset.as_deref().map(native_sizes);

        let mut event = null_mut();
        let status = call!(clEnqueueNDRangeKernel(
            device.queue(),
            self.object.handle(),
            global.len() as u32,
            offset.as_ref().map_or(null(), Vec::as_ptr),
            global.as_ptr(),
            local.as_ref().map_or(null(), Vec::as_ptr),
            0,
            null(),
            &mut event
        ));
        check(status, "the dispatch")?;
        Ok(Event::adopt(event))
    }
}

fn native_sizes(sizes: &[u64]) -> Vec<usize> {
    sizes.iter().map(|&size| size as usize).collect()
}

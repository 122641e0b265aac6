use super::{Addressed, Memory, Object, Program, Raw, Session, c_string, check, string, value};
use crate::{Error, Result};
use clreplay_format::{Param, Sampler, WorkSizes, names};
use opencl_sys::*;
use std::ptr::{null, null_mut};
use std::time::Duration;

pub(crate) struct Kernel {
    object: Object,
    /// What the arguments refer to, apart from the allocations.
    kept: Vec<Object>,
}

impl Kernel {
    pub(crate) fn new(program: &Program, name: &str) -> Result<Self> {
        let named = |name: String| {
            let name = c_string(&name).ok()?;
            let create = |status: &mut i32| call!(clCreateKernel(program.0.0, name.as_ptr(), status));
            Object::create(create, |kernel| call!(clReleaseKernel(kernel)), "").ok()
        };
        let object = names::spellings(name).into_iter().find_map(named).ok_or_else(|| {
            Error::Replay(format!("the program has no kernel `{name}`; it has: {}", program.kernel_names().join(", ")))
        })?;
        Ok(Self { object, kept: Vec::new() })
    }

    /// None for each parameter that the driver says nothing about.
    pub(crate) fn params(&self) -> Vec<Option<Param>> {
        let kernel = self.object.0;
        let param = |index| {
            let info = |name| move |room, out, size| call!(clGetKernelArgInfo(kernel, index, name, room, out, size));
            Some(Param::from_arg_info(
                string(info(CL_KERNEL_ARG_NAME))?,
                string(info(CL_KERNEL_ARG_TYPE_NAME)).filter(|name| !name.is_empty())?,
                value(info(CL_KERNEL_ARG_ADDRESS_QUALIFIER))?,
                value(info(CL_KERNEL_ARG_ACCESS_QUALIFIER))?,
                value(info(CL_KERNEL_ARG_TYPE_QUALIFIER))?,
            ))
        };
        let count: Option<u32> =
            value(|room, out, size| call!(clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, room, out, size)));
        (0..count.unwrap_or(0)).map(param).collect()
    }

    pub(crate) fn work_group_info<T: Default>(&self, session: &Session, name: u32) -> T {
        value(|room, out, size| {
            call!(clGetKernelWorkGroupInfo(self.object.0, session.device_id(), name, room, out, size))
        })
        .unwrap_or_default()
    }

    fn set(&self, index: usize, size: usize, value: *const u8) -> Result<()> {
        check(
            call!(clSetKernelArg(self.object.0, index as u32, size, value.cast())),
            &format!("setting argument {index} ({size} bytes)"),
        )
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

    pub(crate) fn set_memory(&mut self, index: usize, memory: &Memory) -> Result<()> {
        self.set_object(index, memory.share().0)
    }

    pub(crate) fn set_sampler(&mut self, session: &Session, index: usize, sampler: &Sampler) -> Result<()> {
        let (normalized, addressing, filter) =
            (sampler.normalized.into(), sampler.addressing as u32, sampler.filter as u32);
        let create =
            |status: &mut i32| call!(clCreateSampler(session.context.get(), normalized, addressing, filter, status));
        self.set_object(
            index,
            Object::create(create, |sampler| call!(clReleaseSampler(sampler)), "creating a sampler")?,
        )
    }

    fn set_object(&mut self, index: usize, object: Object) -> Result<()> {
        self.set_value(index, &(object.0 as usize).to_ne_bytes()).map(|()| self.kept.push(object))
    }

    pub(crate) fn set_pointer(&self, session: &Session, index: usize, memory: &Addressed, offset: usize) -> Result<()> {
        type SetUsm = unsafe extern "C" fn(Raw, u32, Raw) -> i32;
        let (kernel, pointer) = (self.object.0, (memory.address() + offset) as Raw);
        let status = match memory.is_usm() {
            // SAFETY: that is the function's type, and the pointer leads into a live allocation.
            true => Some(unsafe {
                session.extension::<SetUsm>(c"clSetKernelArgMemPointerINTEL")?(kernel, index as u32, pointer)
            }),
            false => call!(clSetKernelArgSVMPointer(kernel, index as u32, pointer)),
        };
        check(status, &format!("setting argument {index} to a pointer"))
    }

    /// Declares the allocations that the kernel may reach through stored pointers.
    pub(crate) fn may_reach(&self, allocations: &[&Addressed]) -> Result<()> {
        if allocations.iter().any(|allocation| allocation.is_usm()) {
            // Intel's CPU runtime refuses a list of USM pointers without these.
            for name in
                CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL..=CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL
            {
                call!(clSetKernelExecInfo(
                    self.object.0,
                    name,
                    size_of::<cl_bool>(),
                    std::ptr::from_ref(&CL_TRUE).cast()
                ));
            }
        }
        for (name, usm) in [(CL_KERNEL_EXEC_INFO_SVM_PTRS, false), (CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL, true)] {
            let pointers: Vec<usize> = allocations.iter().filter(|a| a.is_usm() == usm).map(|a| a.address()).collect();
            if !pointers.is_empty() {
                let status = call!(clSetKernelExecInfo(
                    self.object.0,
                    name,
                    size_of_val(&pointers[..]),
                    pointers.as_ptr().cast()
                ));
                check(status, "clSetKernelExecInfo")?;
            }
        }
        Ok(())
    }

    /// Runs to the end, and returns the time on the device. `started` is called when only the run itself is left.
    pub(crate) fn run(&self, session: &Session, work: &WorkSizes, started: impl FnOnce()) -> Result<Duration> {
        let native = |sizes: &Vec<u64>| sizes.iter().map(|&size| size as usize).collect::<Vec<_>>();
        let (global, local, offset) =
            (native(&work.global), work.local.as_ref().map(native), work.offset.as_ref().map(native));
        let pointer = |sizes: &Option<Vec<usize>>| sizes.as_ref().map_or(null(), Vec::as_ptr);
        let (queue, kernel, dimensions) = (session.queue.get(), self.object.0, global.len() as u32);
        let mut started = Some(started);
        started.take_if(|_| !session.device.compiles_at_launch()).into_iter().for_each(|notify| notify());
        let enqueue = |status: &mut i32| {
            let mut event = null_mut();
            *status = call!(clEnqueueNDRangeKernel(
                queue,
                kernel,
                dimensions,
                pointer(&offset),
                global.as_ptr(),
                pointer(&local),
                0,
                null(),
                &mut event
            ))?;
            Some(event)
        };
        let event = Object::create(enqueue, |event| call!(clReleaseEvent(event)), "the dispatch")?;
        let state = || {
            value::<i32>(|room, out, size| {
                call!(clGetEventInfo(event.0, CL_EVENT_COMMAND_EXECUTION_STATUS, room, out, size))
            })
        };
        if let Some(notify) = started {
            call!(clFlush(queue));
            let mut pause = Duration::from_micros(50);
            while state().is_some_and(|state| state > CL_RUNNING) {
                std::thread::sleep(pause);
                pause = pause.mul_f32(1.2).min(Duration::from_millis(10));
            }
            notify();
        }
        let waited = call!(clWaitForEvents(1, &event.0));
        check(state().filter(|&state| state < CL_COMPLETE).or(waited), "the kernel's run")?;
        check(call!(clFinish(queue)), "the kernel's run")?;
        let time = |name| {
            value::<u64>(|room, out, size| call!(clGetEventProfilingInfo(event.0, name, room, out, size))).unwrap_or(0)
        };
        Ok(Duration::from_nanos(time(CL_PROFILING_COMMAND_END).saturating_sub(time(CL_PROFILING_COMMAND_START))))
    }
}

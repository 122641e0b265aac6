//! An application with one queue and one buffer, above the layer and the mock driver.

use super::mock_device::device;
use super::mock_driver::{self, CONTEXT};
use crate::boundary::pointers::list_pointer;
use crate::boundary::table::{ENTRIES, FunctionTable};
use crate::boundary::types::{Callback, Handle, VoidPointer};
use crate::intercept::loader_layer::clInitLayer;
use opencl_sys::*;
use std::ffi::CStr;
use std::ptr::{null, null_mut};

pub const BUFFER_SIZE: usize = 64;
const SOURCE: &CStr = c"kernel void add(global uchar *data) {} kernel void other(global uchar *data) {}";

/// Calls an OpenCL function through the layer.
macro_rules! call {
    ($application:expr, $function:ident($($arg:expr),*)) => {{
        let function = $application.functions.$function.unwrap();
        // SAFETY: the tests pass what the specification asks for.
        unsafe { function($($arg),*) }
    }};
}
pub(super) use call;

#[derive(Default)]
pub struct Application {
    functions: FunctionTable,
    queue: Handle,
    buffer: Handle,
    program: Handle,
    kernel: Handle,
}

impl Application {
    /// Loads the layer, and prepares the kernel `add`.
    pub fn start() -> Self {
        let mut app = Self { functions: load_layer(mock_driver::table()), ..Self::default() };
        app.queue = call!(app, clCreateCommandQueue(CONTEXT, 0, 0, &mut 0));
        app.buffer = call!(app, clCreateBuffer(CONTEXT, CL_MEM_READ_WRITE, BUFFER_SIZE, null_mut(), &mut 0));
        app.program = call!(app, clCreateProgramWithSource(CONTEXT, 1, &SOURCE.as_ptr().cast(), null(), &mut 0));
        app.build(c"-DSIZE=64");
        app.use_new_kernel(c"add");
        app
    }

    pub fn build(&self, options: &CStr) {
        call!(self, clBuildProgram(self.program, 0, null(), options.as_ptr().cast(), 0, null_mut()));
    }

    pub fn use_new_kernel(&mut self, name: &CStr) {
        self.kernel = call!(self, clCreateKernel(self.program, name.as_ptr().cast(), &mut 0));
        call!(self, clSetKernelArg(self.kernel, 0, size_of::<Handle>(), (&raw mut self.buffer).cast()));
    }

    pub fn dispatch(&self) {
        self.dispatch_after(&[]);
    }

    /// Enqueues the kernel, and returns its event.
    pub fn dispatch_after(&self, wait_list: &[Handle]) -> Handle {
        let mut event = 0;
        assert_eq!(self.enqueue(1, wait_list, &mut event), CL_SUCCESS);
        event
    }

    pub fn dispatch_wrongly(&self) {
        self.dispatch_wrongly_after(&[]);
    }

    pub fn dispatch_without_the_argument(&mut self) {
        self.kernel = call!(self, clCreateKernel(self.program, c"add".as_ptr().cast(), &mut 0));
        assert_eq!(self.enqueue(1, &[], &mut 0), CL_INVALID_KERNEL_ARGS);
    }

    pub fn dispatch_wrongly_after(&self, wait_list: &[Handle]) {
        assert_eq!(self.enqueue(7, wait_list, &mut 0), CL_INVALID_WORK_GROUP_SIZE);
    }

    fn enqueue(&self, local: usize, wait_list: &[Handle], event: &mut Handle) -> i32 {
        let Self { queue, kernel, .. } = *self;
        let count = wait_list.len() as u32;
        let events = list_pointer(wait_list);
        call!(self, clEnqueueNDRangeKernel(queue, kernel, 1, null(), &BUFFER_SIZE, &local, count, events, event))
    }

    pub fn user_event(&self) -> Handle {
        call!(self, clCreateUserEvent(CONTEXT, &mut 0))
    }

    /// Sets a callback that is never called, so that the layer has to use its gates.
    pub fn await_a_callback(&self) {
        extern "C" fn never(_event: Handle, _state: i32, _data: VoidPointer) {}
        let event = self.user_event();
        call!(self, clSetEventCallback(event, CL_COMPLETE, never as *const () as Callback, null_mut()));
    }

    pub fn complete(&self, event: Handle) {
        call!(self, clSetUserEventStatus(event, CL_COMPLETE));
    }

    pub fn wait_for(&self, event: Handle) {
        call!(self, clWaitForEvents(1, &event));
    }

    pub fn is_idle(&self) -> bool {
        device().is_idle(self.queue)
    }

    /// Waits for the queue, and returns how many kernels have run.
    pub fn finish(&self) -> u8 {
        call!(self, clFinish(self.queue));
        device().buffers[&self.buffer][0]
    }
}

/// Puts the layer above a mock driver, as a loader would.
pub fn load_layer(driver: FunctionTable) -> FunctionTable {
    let mut hooks = null();
    // SAFETY: a whole table, and places for the results. The layer's own table is static.
    unsafe {
        assert_eq!(clInitLayer(ENTRIES as u32, driver.addresses().as_ptr(), &mut 0, &mut hooks), CL_SUCCESS);
        driver.with_hooks(*hooks)
    }
}

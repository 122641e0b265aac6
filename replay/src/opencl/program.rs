//! A program on a device: loading, building and linking it.

use super::call::{Raw, c_string, call, check, query_string};
use super::declarations::Declarations;
use super::object::Object;
use super::open_device::OpenDevice;
use crate::error::{Error, Result};
use clreplay_format::{SpecConstant, names};
use log::debug;
use opencl_sys::*;
use std::ptr::{null, null_mut};
use std::rc::Rc;
use std::time::Instant;

type CreateWithIl = unsafe extern "C" fn(Raw, *const u8, usize, *mut i32) -> Raw;

pub(crate) struct DeviceProgram {
    object: Object,
    /// What its code declares, once it is built.
    pub(super) declarations: Option<Rc<Declarations>>,
}

/// How far a program is taken.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Step {
    /// To an executable.
    Build,
    /// To the input of a link.
    Compile,
}

fn release(program: Raw) -> Option<i32> {
    call!(clReleaseProgram(program))
}

impl DeviceProgram {
    fn create(make: impl FnOnce(&mut i32) -> Option<Raw>, what: &str) -> Result<Self> {
        Ok(Self { object: Object::create(make, release, what)?, declarations: None })
    }

    pub(crate) fn with_declarations(self, declarations: Declarations) -> Self {
        Self { declarations: Some(Rc::new(declarations)), ..self }
    }

    pub(super) fn handle(&self) -> Raw {
        self.object.handle()
    }

    pub(crate) fn from_source(device: &OpenDevice, source: &[u8]) -> Result<Self> {
        debug!("loading {} bytes of source", source.len());
        // Some drivers read up to a NUL whatever the length says.
        let terminated = [source, b"\n\0"].concat();
        let text = terminated.as_ptr().cast();
        let length = source.len() + 1;

        let create = |status: &mut i32| call!(clCreateProgramWithSource(device.context(), 1, &text, &length, status));
        Self::create(create, "loading the source")
    }

    pub(crate) fn from_binary(device: &OpenDevice, binary: &[u8]) -> Result<Self> {
        debug!("loading a device binary of {} bytes", binary.len());
        let context = device.context();
        let id = device.id();
        let create = |status: &mut i32| {
            call!(clCreateProgramWithBinary(context, 1, &id, &binary.len(), &binary.as_ptr(), null_mut(), status))
        };
        Self::create(create, "loading the device binary")
    }

    pub(crate) fn from_spirv(device: &OpenDevice, module: &[u8], constants: &[SpecConstant]) -> Result<Self> {
        let program = Self::from_module(device, module)?;
        if !constants.is_empty() && device.info.version_is_among(&["OpenCL 1.", "OpenCL 2.0", "OpenCL 2.1"]) {
            let version = &device.info.record.version;
            let cause = format!("specialization constants need OpenCL 2.2, and the device has {version}");
            return Err(Error::Replay(cause));
        }

        let handle = program.handle();
        for SpecConstant { id, value } in constants {
            let status = call!(clSetProgramSpecializationConstant(handle, *id, value.len(), value.as_ptr().cast()));
            check(status, &format!("setting specialization constant {id}"))?;
        }
        Ok(program)
    }

    fn from_module(device: &OpenDevice, module: &[u8]) -> Result<Self> {
        const WHAT: &str = "loading the SPIR-V";
        debug!("loading {} bytes of SPIR-V", module.len());
        let context = device.context();
        let start = module.as_ptr();

        if device.info.version_is_among(&["OpenCL 1.", "OpenCL 2.0"]) {
            // SAFETY: that is the function's type, and the module has that length.
            unsafe {
                let create: CreateWithIl = device.extension(c"clCreateProgramWithILKHR")?;
                return Self::create(|status| Some(create(context, start, module.len(), status)), WHAT);
            }
        }
        Self::create(|status| call!(clCreateProgramWithIL(context, start.cast(), module.len(), status)), WHAT)
    }

    /// Builds or compiles a program that has been loaded.
    pub(crate) fn finish(self, device: &OpenDevice, step: Step, options: &str) -> Result<Self> {
        let program = self.handle();
        let id = device.id();
        let c_options = c_string(options)?;

        let status = match step {
            Step::Build => logged("clBuildProgram", options, || {
                call!(clBuildProgram(program, 1, &id, c_options.as_ptr(), None, null_mut()))
            }),
            Step::Compile => logged("clCompileProgram", options, || {
                call!(clCompileProgram(program, 1, &id, c_options.as_ptr(), 0, null(), null(), None, null_mut()))
            }),
        };
        self.check_with_build_log(device, status, "the build")?;
        Ok(self)
    }

    pub(crate) fn link(device: &OpenDevice, inputs: &[Self], options: &str) -> Result<Self> {
        let handles: Vec<Raw> = inputs.iter().map(Self::handle).collect();
        let c_options = c_string(options)?;

        let mut handle = null_mut();
        let status = logged("clLinkProgram", options, || {
            let mut status = CL_INVALID_OPERATION;
            handle = call!(clLinkProgram(
                device.context(),
                1,
                &device.id(),
                c_options.as_ptr(),
                handles.len() as u32,
                handles.as_ptr(),
                None,
                null_mut(),
                &mut status
            ))?;
            Some(status)
        });

        // A failed link may still give a program, for its log.
        if handle.is_null() {
            check(status, "the link")?;
        }
        let linked = Self { object: Object::adopt(handle, release), declarations: None };
        linked.check_with_build_log(device, status, "the link")?;
        Ok(linked)
    }

    fn check_with_build_log(&self, device: &OpenDevice, status: Option<i32>, what: &str) -> Result<()> {
        let Err(error) = check(status, what) else { return Ok(()) };

        let build_log = query_string(|room, out, size| {
            call!(clGetProgramBuildInfo(self.handle(), device.id(), CL_PROGRAM_BUILD_LOG, room, out, size))
        });
        let message = format!("{error}\n{:.8000}", build_log.unwrap_or_default());
        Err(Error::Replay(message.trim_end().into()))
    }

    pub(crate) fn kernel_names(&self) -> Vec<String> {
        let query = |room, out, size| call!(clGetProgramInfo(self.handle(), CL_PROGRAM_KERNEL_NAMES, room, out, size));
        let list = query_string(query).unwrap_or_default();
        list.split_terminator(';').map(|name| names::declared(name.trim()).into()).collect()
    }
}

/// Makes a call to the compiler, and puts its options, status and time in the diagnostic log.
fn logged(function: &str, options: &str, make_call: impl FnOnce() -> Option<i32>) -> Option<i32> {
    debug!("{function} with the options `{options}`");
    let start = Instant::now();
    let status = make_call();
    debug!("{function} returned {} after {:.1?}", status.unwrap_or(CL_INVALID_OPERATION), start.elapsed());
    status
}

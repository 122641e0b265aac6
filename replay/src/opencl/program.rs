use super::{Object, Raw, Session, c_string, check, string};
use crate::{Error, Result};
use clreplay_format::{SpecConstant, names};
use opencl_sys::*;
use std::ptr::{null, null_mut};

pub(crate) struct Program(pub(super) Object);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Step {
    Build,
    Compile,
}

impl Program {
    fn create(make: impl FnOnce(&mut i32) -> Option<Raw>, what: &str) -> Result<Self> {
        Object::create(make, |program| call!(clReleaseProgram(program)), what).map(Self)
    }

    pub(crate) fn from_source(session: &Session, source: &[u8]) -> Result<Self> {
        // Some drivers read up to a NUL whatever the length says.
        let terminated = [source, b"\n\0"].concat();
        let (text, length) = (terminated.as_ptr().cast(), source.len() + 1);
        Self::create(
            |status| call!(clCreateProgramWithSource(session.context.get(), 1, &text, &length, status)),
            "loading the source",
        )
    }

    pub(crate) fn from_binary(session: &Session, binary: &[u8]) -> Result<Self> {
        let (context, device) = (session.context.get(), session.device_id());
        let create = |status: &mut i32| {
            call!(clCreateProgramWithBinary(context, 1, &device, &binary.len(), &binary.as_ptr(), null_mut(), status))
        };
        Self::create(create, "loading the device binary")
    }

    pub(crate) fn from_spirv(session: &Session, module: &[u8], constants: &[SpecConstant]) -> Result<Self> {
        type Create = unsafe extern "C" fn(Raw, *const u8, usize, *mut i32) -> Raw;
        let version = &session.device.record.version;
        let (context, what) = (session.context.get(), "loading the SPIR-V");
        let program = if ["OpenCL 1.", "OpenCL 2.0"].iter().any(|old| version.starts_with(old)) {
            // SAFETY: that is the function's type, and the module has that length.
            unsafe {
                let create: Create = session.extension(c"clCreateProgramWithILKHR")?;
                Self::create(|status| Some(create(context, module.as_ptr(), module.len(), status)), what)?
            }
        } else {
            Self::create(
                |status| call!(clCreateProgramWithIL(context, module.as_ptr().cast(), module.len(), status)),
                what,
            )?
        };
        if !constants.is_empty() && ["OpenCL 1.", "OpenCL 2.0", "OpenCL 2.1"].iter().any(|old| version.starts_with(old))
        {
            return Err(Error::Replay(format!(
                "specialization constants need OpenCL 2.2, and the device has {version}"
            )));
        }
        for SpecConstant { id, value } in constants {
            let status =
                call!(clSetProgramSpecializationConstant(program.0.0, *id, value.len(), value.as_ptr().cast()));
            check(status, &format!("setting specialization constant {id}"))?;
        }
        Ok(program)
    }

    pub(crate) fn finish(self, session: &Session, step: Step, options: &str) -> Result<Self> {
        let (program, device, options) = (self.0.0, session.device_id(), c_string(options)?);
        let status = match step {
            Step::Build => call!(clBuildProgram(program, 1, &device, options.as_ptr(), None, null_mut())),
            Step::Compile => {
                call!(clCompileProgram(program, 1, &device, options.as_ptr(), 0, null(), null(), None, null_mut()))
            }
        };
        self.with_log(session, status, "the build")
    }

    pub(crate) fn link(session: &Session, inputs: &[Self], options: &str) -> Result<Self> {
        let (inputs, options): (Vec<Raw>, _) = (inputs.iter().map(|input| input.0.0).collect(), c_string(options)?);
        let (context, device, count, mut status) =
            (session.context.get(), session.device_id(), inputs.len() as u32, CL_INVALID_OPERATION);
        let linked = call!(clLinkProgram(
            context,
            1,
            &device,
            options.as_ptr(),
            count,
            inputs.as_ptr(),
            None,
            null_mut(),
            &mut status
        ));
        // A failed link may still give a program, for its log.
        let found = |created: &mut i32| {
            linked.inspect(|program| *created = if program.is_null() { status } else { CL_SUCCESS })
        };
        Self::create(found, "the link")?.with_log(session, Some(status), "the link")
    }

    fn with_log(self, session: &Session, status: Option<i32>, what: &str) -> Result<Self> {
        let log = |room, out, size| {
            call!(clGetProgramBuildInfo(self.0.0, session.device_id(), CL_PROGRAM_BUILD_LOG, room, out, size))
        };
        match check(status, what) {
            Ok(()) => Ok(self),
            Err(error) => {
                Err(Error::Replay(format!("{error}\n{:.8000}", string(log).unwrap_or_default()).trim_end().into()))
            }
        }
    }

    pub(crate) fn kernel_names(&self) -> Vec<String> {
        let list =
            string(|room, out, size| call!(clGetProgramInfo(self.0.0, CL_PROGRAM_KERNEL_NAMES, room, out, size)));
        list.unwrap_or_default().split_terminator(';').map(|name| names::declared(name.trim()).into()).collect()
    }
}

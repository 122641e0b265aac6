//! Works out what each raw argument of a kernel means.

use super::footprint::Footprint;
use crate::boundary::image_info::image_of;
use crate::boundary::memory_info::MemoryInfo;
use crate::boundary::program::{self, ScratchKernel};
use crate::boundary::types::Handle;
use crate::error::Result;
use crate::objects::kernels::{KernelRecord, RawArg};
use crate::objects::memory::{self, MEMORY_OBJECTS, SAMPLERS, SamplerRecord};
use clreplay_format::{Arg, Binding, Param, ParamKind, View};
use clreplay_reflect::Reflection;

const HANDLE_SIZE: usize = size_of::<Handle>();
/// An argument's view until the allocations are known.
const NO_VIEW: View = View { allocation: 0, offset: 0, size: 0 };

/// Binds one kernel's arguments, and collects their memory.
pub struct ArgumentBinder<'a> {
    kernel: &'a KernelRecord,
    scratch_kernel: Option<ScratchKernel>,
    pub footprint: Footprint,
}

/// What an argument's bytes would be, if they were a handle.
#[derive(Default)]
struct AsHandle {
    is_null: bool,
    object: Option<MemoryInfo>,
    sampler: Option<SamplerRecord>,
}

impl AsHandle {
    fn look_up(handle: Handle) -> Result<Self> {
        let object = if MEMORY_OBJECTS.contains(handle) { Some(MemoryInfo::query(handle)?) } else { None };
        Ok(Self { is_null: handle == 0, object, sampler: SAMPLERS.get(handle) })
    }

    fn is_image_or_sampler(&self) -> bool {
        self.sampler.is_some() || self.object.as_ref().is_some_and(|object| !object.is_buffer())
    }
}

impl<'a> ArgumentBinder<'a> {
    pub fn new(kernel: &'a KernelRecord) -> Self {
        Self { kernel, scratch_kernel: None, footprint: Footprint::default() }
    }

    /// Binds one argument. `param` is its declaration, if that is known.
    pub fn bind(&mut self, index: usize, param: Option<&Param>) -> Result<Arg> {
        let raw = &self.kernel.args[index];
        let handle = raw.as_handle();
        let as_handle = match handle {
            Some(handle) => AsHandle::look_up(handle)?,
            None => AsHandle::default(),
        };

        let ambiguous = handle.is_some() || matches!(raw, RawArg::Size(HANDLE_SIZE));
        let mut kind = param.map(|param| param.kind);
        if kind.is_none() && ambiguous {
            kind = self.probe(index);
            // A probe cannot tell images and samplers from values, as none of them may be NULL.
            if kind == Some(ParamKind::Value) && as_handle.is_image_or_sampler() {
                kind = None;
            }
        }

        let binding = match raw {
            RawArg::Unset => opaque("set through a vendor's call that clreplay does not know"),
            RawArg::Pointer(0) => Binding::Null,
            RawArg::Pointer(pointer) => self.bind_pointer(index, *pointer),
            RawArg::Size(size) => bind_size(*size, kind),
            RawArg::Bytes(bytes) => self.bind_bytes(index, bytes, kind, &as_handle)?,
        };

        let mut arg = Arg::new(binding);
        arg.guessed = kind.is_none() && ambiguous && arg.binding.kind() != ParamKind::Value;
        if let Some(param) = param {
            arg.describe(param);
        }
        Ok(arg)
    }

    /// Tells a parameter's kind from the values that a kernel of our own accepts.
    fn probe(&mut self, index: usize) -> Option<ParamKind> {
        if self.scratch_kernel.is_none() {
            self.scratch_kernel = ScratchKernel::new(self.kernel.program, &self.kernel.name.text);
        }
        let scratch_kernel = self.scratch_kernel.as_ref()?;

        let takes_null_handle = scratch_kernel.accepts_null(index, HANDLE_SIZE);
        let takes_other_size = scratch_kernel.accepts_null(index, 3 * HANDLE_SIZE);
        let was_given_a_size = matches!(self.kernel.args[index], RawArg::Size(_));
        if takes_other_size {
            if takes_null_handle && was_given_a_size { Some(ParamKind::Local) } else { None }
        } else if takes_null_handle {
            Some(ParamKind::Memory)
        } else {
            Some(ParamKind::Value)
        }
    }

    fn bind_bytes(
        &mut self,
        index: usize,
        bytes: &[u8],
        kind: Option<ParamKind>,
        as_handle: &AsHandle,
    ) -> Result<Binding> {
        if let Some(object) = &as_handle.object
            && matches!(kind, None | Some(ParamKind::Memory | ParamKind::Image | ParamKind::Opaque))
        {
            return self.bind_object(index, object);
        }
        if let Some(sampler) = as_handle.sampler
            && matches!(kind, None | Some(ParamKind::Sampler))
        {
            return Ok(bind_sampler(sampler));
        }
        if as_handle.is_null && kind == Some(ParamKind::Memory) {
            return Ok(Binding::Null);
        }

        Ok(match kind {
            None | Some(ParamKind::Value) => Binding::Value(bytes.into()),
            Some(ParamKind::Opaque) => opaque("a queue for device-side enqueue"),
            Some(_) => opaque("a vendor object, or one shared with a graphics API"),
        })
    }

    fn bind_pointer(&mut self, index: usize, pointer: usize) -> Binding {
        let Some(allocation) = memory::containing(pointer) else {
            return opaque("a system-wide SVM pointer, whose extent nobody knows");
        };
        self.footprint.add_pointer(index, pointer, allocation);
        Binding::Pointer(NO_VIEW)
    }

    fn bind_object(&mut self, index: usize, object: &MemoryInfo) -> Result<Binding> {
        if object.is_buffer() {
            self.footprint.add_object(index, object, object.size)?;
            return Ok(Binding::Buffer(NO_VIEW));
        }

        match image_of(object) {
            Ok(image) => {
                self.footprint.add_object(index, object, image.size() as usize)?;
                Ok(Binding::Image { view: NO_VIEW, image })
            }
            Err(unsupported) => Ok(Binding::Opaque(unsupported.to_string())),
        }
    }
}

/// A kernel's parameters, from the driver or else from the program's code. None stands for one of unknown kind.
pub fn find_params(kernel: &KernelRecord, reflection: &Reflection) -> Vec<Option<Param>> {
    let name = &kernel.name.text;
    let count = kernel.args.len();
    let Some(reported) = program::params(kernel.handle, count) else {
        return reflection.sure_params(name, count).unwrap_or_else(|| vec![None; count]);
    };

    let mut params = Vec::new();
    for (param, raw) in reported.into_iter().zip(&kernel.args) {
        params.push(match reflection.kind_of_reported(name, &param) {
            Some(kind) => Some(Param { kind, ..param }),
            None if raw.as_handle().is_some_and(|handle| SAMPLERS.contains(handle)) => None,
            None => Some(param),
        });
    }
    params
}

fn bind_size(size: usize, kind: Option<ParamKind>) -> Binding {
    if kind == Some(ParamKind::Memory) { Binding::Null } else { Binding::Local(size as u64) }
}

fn bind_sampler(sampler: SamplerRecord) -> Binding {
    match sampler {
        SamplerRecord::Standard(sampler) => Binding::Sampler(sampler),
        SamplerRecord::Vendor => opaque("a sampler with a vendor's properties"),
    }
}

fn opaque(what: &str) -> Binding {
    Binding::Opaque(what.into())
}

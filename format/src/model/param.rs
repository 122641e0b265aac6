//! A kernel's parameters.

use crate::names;
use std::fmt;

const CL_KERNEL_ARG_ADDRESS_LOCAL: u32 = 0x119C;
const CL_KERNEL_ARG_ADDRESS_PRIVATE: u32 = 0x119E;
const CL_KERNEL_ARG_ACCESS_NONE: u32 = 0x11A3;
const CL_KERNEL_ARG_TYPE_PIPE: u64 = 1 << 3;

/// One parameter of a kernel, as a driver, the source or SPIR-V declares it.
#[derive(Debug, Clone, PartialEq)]
pub struct Param {
    pub name: Option<String>,
    pub type_name: Option<String>,
    pub kind: ParamKind,
}

impl Param {
    /// The parameter that the answers of `clGetKernelArgInfo` describe.
    pub fn from_arg_info(name: String, type_name: String, address: u32, access: u32, qualifiers: u64) -> Self {
        let kind = kind_from_arg_info(&type_name, address, access, qualifiers);
        Self { name: declared_name(&name), type_name: declared_name(&type_name), kind }
    }
}

fn declared_name(reported: &str) -> Option<String> {
    if reported.is_empty() { None } else { Some(names::declared(reported).into()) }
}

fn kind_from_arg_info(type_name: &str, address: u32, access: u32, qualifiers: u64) -> ParamKind {
    let is_private = address == CL_KERNEL_ARG_ADDRESS_PRIVATE;
    if qualifiers & CL_KERNEL_ARG_TYPE_PIPE != 0 || type_name == "queue_t" {
        ParamKind::Opaque
    } else if type_name == "sampler_t" {
        ParamKind::Sampler
    } else if address == CL_KERNEL_ARG_ADDRESS_LOCAL {
        ParamKind::Local
    } else if is_private && !type_name.starts_with("image") {
        ParamKind::Value
    } else if access != CL_KERNEL_ARG_ACCESS_NONE && !type_name.ends_with('*') {
        ParamKind::Image
    } else if is_private {
        ParamKind::Value
    } else {
        ParamKind::Memory
    }
}

/// What a parameter takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ParamKind {
    Value,
    Local,
    /// A pointer to global or constant memory.
    Memory,
    Image,
    Sampler,
    Opaque,
}

impl fmt::Display for ParamKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Value => "a value",
            Self::Local => "local memory",
            Self::Memory => "a pointer to global or constant memory",
            Self::Image => "an image",
            Self::Sampler => "a sampler",
            Self::Opaque => "a pipe or a device queue",
        })
    }
}

//! One dispatch, as `capture.json` describes it.

use crate::{Data, Image, Program, Sampler, intel, names};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::ops::{Not, Range};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dispatch {
    pub version: u32,
    /// False until the kernel has finished and its memory is stored.
    pub outputs_recorded: bool,
    pub origin: Origin,
    pub device: DeviceRecord,
    /// Why a replay would not be faithful.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unsupported: Vec<String>,
    pub program: Program,
    /// Other forms of the same program, best first. Only Intel's dumps have them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub alternatives: Vec<Program>,
    pub launch: Launch,
    /// The program has program-scope variables, so each run needs a fresh build.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub program_variables: bool,
    /// The dispatches that may have set those variables, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub earlier: Vec<Launch>,
}

impl Dispatch {
    pub fn new(origin: Origin, device: DeviceRecord, program: Program, launch: Launch) -> Self {
        Self {
            version: crate::FORMAT_VERSION,
            outputs_recorded: false,
            origin,
            device,
            unsupported: Vec::new(),
            program,
            alternatives: Vec::new(),
            launch,
            program_variables: false,
            earlier: Vec::new(),
        }
    }

    pub fn programs(&self) -> impl Iterator<Item = &Program> {
        [&self.program].into_iter().chain(&self.alternatives)
    }

    pub fn launches(&self) -> impl Iterator<Item = &Launch> {
        self.earlier.iter().chain([&self.launch])
    }

    /// Every piece of recorded memory, with its size.
    pub fn data(&self) -> impl Iterator<Item = (&Data, u64)> {
        let allocations = self.launches().flat_map(|launch| &launch.allocations);
        allocations.flat_map(|memory| [&memory.before].into_iter().chain(&memory.after).map(|data| (data, memory.size)))
    }
}

/// Where a capture came from. It holds no path and no environment: people send captures to strangers.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Origin {
    pub tool: String,
    /// The executable's file name.
    pub application: String,
    /// Tells the processes of one run apart. Empty for the first.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub process: String,
    /// Counts kernel dispatches in the process, from 0.
    pub dispatch: u64,
    /// The number that Intel's Intercept Layer gives this dispatch. It counts transfers too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub intel_enqueue: Option<u64>,
    pub zero_filled: bool,
    pub caches_disabled: bool,
    /// Read or imported from Intel's layout.
    #[serde(skip_serializing_if = "Not::not")]
    pub intel_dump: bool,
    /// The outputs come from `clreplay accept`, not from the application.
    #[serde(skip_serializing_if = "Not::not")]
    pub accepted: bool,
}

impl Origin {
    pub fn of_this_tool() -> Self {
        Self { tool: concat!("clreplay ", env!("CARGO_PKG_VERSION")).into(), ..Self::default() }
    }
}

/// The device that produced the outputs. All empty when that is not known.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct DeviceRecord {
    pub name: String,
    pub platform: String,
    pub vendor: String,
    pub driver: String,
    pub version: String,
    pub address_bits: u32,
    pub extensions: String,
}

/// A kernel with its work sizes, arguments and memory.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Launch {
    pub kernel: String,
    pub work: WorkSizes,
    pub args: Vec<Arg>,
    pub allocations: Vec<Allocation>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WorkSizes {
    pub global: Vec<u64>,
    pub local: Option<Vec<u64>>,
    pub offset: Option<Vec<u64>>,
}

impl WorkSizes {
    /// Sizes as the command line takes them: `64,8`.
    pub fn list(sizes: &[u64]) -> String {
        sizes.iter().map(u64::to_string).collect::<Vec<_>>().join(",")
    }
}

impl fmt::Display for WorkSizes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let local = self.local.as_deref().map_or("auto".into(), Self::list);
        write!(f, "global {} local {local}", Self::list(&self.global))?;
        self.offset.iter().try_for_each(|offset| write!(f, " offset {}", Self::list(offset)))
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Arg {
    pub name: Option<String>,
    /// As the source spells it: `real*`.
    #[serde(rename = "type")]
    pub type_name: Option<String>,
    /// The extents of a buffer, outermost first, where `clreplay run` was told them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shape: Vec<usize>,
    pub binding: Binding,
    /// Nothing said what kind of parameter this is, and the value allows more than one.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub guessed: bool,
    #[serde(skip)]
    pub hints: Option<intel::Hints>,
}

impl Arg {
    pub fn new(binding: Binding) -> Self {
        Self { name: None, type_name: None, shape: Vec::new(), binding, guessed: false, hints: None }
    }

    /// False for numbers that may look like an address by chance, but cannot sensibly be one. Bytes and 64-bit
    /// integers in memory can be: applications keep pointers in arenas and tables of them.
    pub fn may_hold_pointers(&self) -> bool {
        let name = self.type_name.as_deref().unwrap_or_default();
        let base = name.strip_suffix('*').unwrap_or(name).trim_end_matches(|c: char| c.is_ascii_digit());
        let base = base.strip_prefix("unsigned ").or(base.strip_prefix('u')).unwrap_or(base);
        match self.binding {
            Binding::Image { .. } => false,
            Binding::Value(_) if matches!(base, "char" | "long") => false,
            _ => !matches!(base, "short" | "int" | "half" | "float" | "double"),
        }
    }

    /// Takes the name and the type of the parameter, where they are known.
    pub fn describe(&mut self, param: &Param) {
        self.name = param.name.clone().or(self.name.take());
        self.type_name = param.type_name.clone().or(self.type_name.take());
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Binding {
    Value(#[serde(with = "hex")] Vec<u8>),
    /// Bytes of local memory.
    Local(u64),
    Null,
    Buffer(View),
    /// An SVM or USM pointer. Its view runs to the end of the allocation.
    Pointer(View),
    Image {
        view: View,
        image: Image,
    },
    Sampler(Sampler),
    /// Something that could not be recorded, such as a pipe.
    Opaque(String),
}

impl Binding {
    pub fn view(&self) -> Option<View> {
        match self {
            Self::Buffer(view) | Self::Pointer(view) | Self::Image { view, .. } => Some(*view),
            _ => None,
        }
    }

    pub fn view_mut(&mut self) -> Option<&mut View> {
        match self {
            Self::Buffer(view) | Self::Pointer(view) | Self::Image { view, .. } => Some(view),
            _ => None,
        }
    }

    pub fn image(&self) -> Option<&Image> {
        match self {
            Self::Image { image, .. } => Some(image),
            _ => None,
        }
    }

    /// The kind of parameter that takes this.
    pub fn kind(&self) -> ParamKind {
        match self {
            Self::Value(_) => ParamKind::Value,
            Self::Local(_) => ParamKind::Local,
            Self::Null | Self::Buffer(_) | Self::Pointer(_) => ParamKind::Memory,
            Self::Image { .. } => ParamKind::Image,
            Self::Sampler(_) => ParamKind::Sampler,
            Self::Opaque(_) => ParamKind::Opaque,
        }
    }
}

/// A part of one allocation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct View {
    pub allocation: usize,
    pub offset: u64,
    pub size: u64,
}

impl View {
    pub fn range(&self) -> Range<usize> {
        self.offset as usize..(self.offset + self.size) as usize
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Allocation {
    pub kind: AllocationKind,
    pub size: u64,
    /// Where SVM or USM lay in the application, which gives stored pointers their meaning.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub address: Option<u64>,
    /// The application declared that the kernel follows stored pointers into this.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub indirect: bool,
    pub before: Data,
    pub after: Option<Data>,
}

impl Allocation {
    pub fn new(kind: AllocationKind, size: u64, before: Data) -> Self {
        Self { kind, size, address: None, indirect: false, before, after: None }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AllocationKind {
    Buffer,
    Image,
    Svm,
    SvmFine,
    SvmAtomics,
    UsmHost,
    UsmDevice,
    UsmShared,
}

impl AllocationKind {
    pub fn is_usm(self) -> bool {
        matches!(self, Self::UsmHost | Self::UsmDevice | Self::UsmShared)
    }

    /// Whether kernels reach it through plain addresses.
    pub fn is_addressed(self) -> bool {
        !matches!(self, Self::Buffer | Self::Image)
    }
}

/// One parameter of a kernel, as a driver, the source or SPIR-V declares it.
#[derive(Debug, Clone, PartialEq)]
pub struct Param {
    pub name: Option<String>,
    pub type_name: Option<String>,
    pub kind: ParamKind,
}

impl Param {
    /// From the answers of `clGetKernelArgInfo`.
    pub fn from_arg_info(name: String, type_name: String, address: u32, access: u32, qualifiers: u64) -> Self {
        const ADDRESS_LOCAL: u32 = 0x119C;
        const ADDRESS_PRIVATE: u32 = 0x119E;
        const ACCESS_NONE: u32 = 0x11A3;
        const TYPE_PIPE: u64 = 1 << 3;
        let pointer = type_name.ends_with('*');
        let kind = match type_name.as_str() {
            _ if qualifiers & TYPE_PIPE != 0 => ParamKind::Opaque,
            "queue_t" => ParamKind::Opaque,
            "sampler_t" => ParamKind::Sampler,
            _ if address == ADDRESS_LOCAL => ParamKind::Local,
            _ if address == ADDRESS_PRIVATE && !type_name.starts_with("image") => ParamKind::Value,
            _ if access != ACCESS_NONE && !pointer => ParamKind::Image,
            _ if address == ADDRESS_PRIVATE => ParamKind::Value,
            _ => ParamKind::Memory,
        };
        let known = |text: String| (!text.is_empty()).then(|| names::declared(&text).into());
        Self { name: known(name), type_name: known(type_name), kind }
    }
}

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

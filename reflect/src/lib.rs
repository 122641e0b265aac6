//! Reads headers, kernel signatures and types from OpenCL C and SPIR-V, without a device.
//!
//! This is no compiler. What it finds serves to gather files, to show values, and to ask a device's own compiler
//! the right questions ([`probe`]).
#![forbid(unsafe_code)]

mod bounds;
mod declarations;
mod expression;
mod groups;
mod headers;
mod macros;
pub mod options;
mod preprocess;
pub mod probe;
mod spirv;
mod token;

pub use headers::{Gathered, HeaderSearch, gather_headers};

use clreplay_compare::Type;
use clreplay_format::{Code, DeviceRecord, Param, Program, Source};
use std::collections::{BTreeSet, HashMap};

/// What a program declares.
#[derive(Debug, Default)]
pub struct Reflection {
    kernels: HashMap<String, Kernel>,
    /// It has variables that outlive a dispatch.
    pub has_variables: bool,
    /// The built-in functions and options that leave precision to the vendor.
    pub imprecise: BTreeSet<String>,
    /// It launches kernels from the device.
    pub enqueues_kernels: bool,
    units: Vec<Unit>,
}

#[derive(Debug, Clone, Default)]
pub struct Kernel {
    pub params: Vec<Param>,
    /// Its place in [`Program::units`].
    pub unit: usize,
}

/// What one translation unit declares.
#[derive(Debug, Default)]
struct Unit {
    kernels: HashMap<String, Vec<Param>>,
    /// By the names that parameters use: `real`, `struct particle`.
    types: HashMap<String, Type>,
    has_variables: bool,
    imprecise: BTreeSet<String>,
    enqueues_kernels: bool,
}

impl Unit {
    fn of_source(source: &Source, build_options: &str, device: &DeviceRecord) -> Self {
        let tokens = preprocess::run(source, build_options, device, false);
        let mut unit = declarations::parse(&tokens);
        let padded = |ty: &Type| ty.with_every_byte().runs() != ty.runs();
        if tokens.iter().any(|token| token.is(preprocess::UNCERTAIN)) && unit.types.values().any(padded) {
            // A type that the compiler's own macros could change may have data where we see padding.
            let other = declarations::parse(&preprocess::run(source, build_options, device, true));
            for (name, ty) in &mut unit.types {
                if other.types.get(name).is_some_and(|other| !other.same_layout(ty)) {
                    *ty = ty.with_every_byte();
                }
            }
        }
        unit
    }
}

impl Reflection {
    /// Never fails: whatever cannot be understood is left out.
    pub fn of(program: &Program, device: &DeviceRecord) -> Self {
        let mut all = Self::default();
        for (index, program) in program.units().into_iter().enumerate() {
            let mut unit = match &program.code {
                Code::Source(source) => Unit::of_source(source, &program.options, device),
                Code::Spirv { file, .. } => spirv::parse(&file.bytes).unwrap_or_default(),
                _ => Unit::default(),
            };
            all.kernels.extend(unit.kernels.drain().map(|(name, params)| (name, Kernel { params, unit: index })));
            all.has_variables |= unit.has_variables;
            all.enqueues_kernels |= unit.enqueues_kernels;
            all.imprecise.append(&mut unit.imprecise);
            all.imprecise.extend(options::imprecise(&program.options));
            all.units.push(unit);
        }
        all.imprecise.extend(options::imprecise(&program.options));
        all
    }

    pub fn kernel(&self, name: &str) -> Option<&Kernel> {
        self.kernels.get(name)
    }

    /// Resolves a type's name as `kernel` sees it, by the layout rules of OpenCL C.
    pub fn resolve(&self, kernel: &str, name: &str) -> Option<Type> {
        if name.ends_with('*') {
            return Some(Type::Pointer);
        }
        let own = self.kernel(kernel).map(|kernel| &self.units[kernel.unit]);
        let declared = || own.into_iter().chain(&self.units).find_map(|unit| unit.types.get(name).cloned());
        Type::builtin(name).or_else(declared).filter(|ty| ty.size() > 0)
    }
}

/// The type that a parameter's bytes have: `real` for both `real*` and `real`. Drops qualifiers, and spells
/// vectors the usual way, since drivers differ in both.
pub fn element_name(type_name: &str) -> String {
    let name = type_name.trim().strip_suffix('*').unwrap_or(type_name);
    let (name, lanes) = match name.split_once("__attribute__((ext_vector_type(") {
        Some((base, rest)) => (base, rest.trim_end_matches([')', ' '])),
        None => (name, ""),
    };
    let name = name.trim().strip_prefix("_Atomic(").and_then(|inner| inner.strip_suffix(')')).unwrap_or(name);
    let name = name.split_whitespace().filter(|word| !declarations::is_qualifier(word)).collect::<Vec<_>>().join(" ");
    Type::builtin(&name).map_or(name, |builtin| builtin.to_string()) + lanes
}

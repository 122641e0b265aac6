//! What a whole program declares, over all its translation units.

use crate::preprocess::{DeviceMacros, preprocess};
use crate::token::UNCERTAIN;
use crate::unit::Unit;
use crate::variable::Variable;
use crate::{declarations, options, spirv};
use clreplay_compare::Type;
use clreplay_format::{Code, DeviceRecord, Dispatch, Param, Program, Source};
use std::collections::{BTreeSet, HashMap};

/// What a program declares.
#[derive(Debug, Default)]
pub struct Reflection {
    kernels: HashMap<String, Kernel>,
    /// Whether the program has variables that outlive a dispatch.
    pub has_variables: bool,
    /// The built-in functions and options that leave precision to the vendor.
    pub imprecise: BTreeSet<String>,
    /// Whether the program launches kernels from the device.
    pub enqueues_kernels: bool,
    variables: Vec<Variable>,
    may_have_other_variables: bool,
    /// The types that each translation unit declares, by name.
    types_by_unit: Vec<HashMap<String, Type>>,
}

/// A kernel that a program defines.
#[derive(Debug, Clone, Default)]
pub struct Kernel {
    pub params: Vec<Param>,
    /// The index of its translation unit in [`Program::units`].
    pub unit: usize,
}

impl Reflection {
    /// Reads a program. It never fails: whatever cannot be understood is left out.
    pub fn of(program: &Program, device: &DeviceRecord) -> Self {
        let mut reflection = Self::default();
        for unit in program.units() {
            reflection.add(read_unit(unit, device));
            reflection.imprecise.extend(options::imprecise(&unit.options));
        }
        reflection.imprecise.extend(options::imprecise(&program.options));
        reflection
    }

    /// Reads a dispatch's program, with all that the dispatch records about the compiler.
    pub fn of_dispatch(dispatch: &Dispatch) -> Self {
        Self::of(&dispatch.program, &dispatch.device)
    }

    fn add(&mut self, unit: Unit) {
        let index = self.types_by_unit.len();
        for (name, params) in unit.kernels {
            self.kernels.insert(name, Kernel { params, unit: index });
        }
        self.variables.extend(unit.variables.into_iter().map(|variable| Variable { unit: index, ..variable }));
        self.may_have_other_variables |= unit.may_have_other_variables;
        self.has_variables |= unit.has_variables;
        self.enqueues_kernels |= unit.enqueues_kernels;
        self.imprecise.extend(unit.imprecise);
        self.types_by_unit.push(unit.types);
    }

    pub fn kernel(&self, name: &str) -> Option<&Kernel> {
        self.kernels.get(name)
    }

    /// The variables that outlive a dispatch and that a kernel can change, in the order of their definitions.
    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    /// Whether [`Self::variables`] may lack some: a unit cannot be read, or a macro that is not known may add one.
    pub fn may_have_other_variables(&self) -> bool {
        self.may_have_other_variables
    }

    /// Resolves a type's name as `kernel` sees it, by the layout rules of OpenCL C.
    pub fn resolve(&self, kernel: &str, name: &str) -> Option<Type> {
        if name.ends_with('*') {
            return Some(Type::Pointer);
        }
        let ty = Type::builtin(name).or_else(|| self.declared_type(kernel, name).cloned())?;
        if ty.size() > 0 { Some(ty) } else { None }
    }

    /// The type of this name in the kernel's own translation unit, or else in the first that has one.
    fn declared_type(&self, kernel: &str, name: &str) -> Option<&Type> {
        if let Some(kernel) = self.kernel(kernel)
            && let Some(ty) = self.types_by_unit[kernel.unit].get(name)
        {
            return Some(ty);
        }
        self.types_by_unit.iter().find_map(|types| types.get(name))
    }
}

fn read_unit(unit: &Program, device: &DeviceRecord) -> Unit {
    let unreadable = || Unit { may_have_other_variables: true, ..Unit::default() };
    match &unit.code {
        Code::Source(source) => read_source(source, &unit.options, device),
        Code::Spirv { file, .. } => spirv::parse(&file.bytes).unwrap_or_else(unreadable),
        _ => unreadable(),
    }
}

fn read_source(source: &Source, build_options: &str, device: &DeviceRecord) -> Unit {
    let tokens = preprocess(source, build_options, device, DeviceMacros::Undefined);
    let mut unit = declarations::parse(&tokens);
    let depends_on_device = tokens.iter().any(|token| token.is(UNCERTAIN));
    if !depends_on_device || !unit.types.values().any(has_padding) {
        return unit;
    }

    // A type that the compiler's own macros could change may have data where we see padding.
    let other_reading = declarations::parse(&preprocess(source, build_options, device, DeviceMacros::Defined));
    for (name, ty) in &mut unit.types {
        if other_reading.types.get(name).is_some_and(|other| !other.same_layout(ty)) {
            *ty = ty.with_every_byte();
        }
    }
    unit
}

fn has_padding(ty: &Type) -> bool {
    ty.with_every_byte().runs() != ty.runs()
}

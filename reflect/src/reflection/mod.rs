//! What a whole program declares, over all its translation units.

mod agreement;

use crate::options;
use crate::preprocess::options_for_macros;
use crate::probe::MacroProbe;
use crate::variable::Variable;
use agreement::Agreement;
use clreplay_compare::Type;
use clreplay_format::{Compiler, DeviceRecord, Dispatch, Param, ParamKind, Program};
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// How often a compiler is asked about one program. Answers can lead to branches that were left out before.
const MOST_ROUNDS: usize = 3;

/// What a program declares. Where that depends on macros of the compiler that are not known, it is in doubt.
#[derive(Debug, Default)]
pub struct Reflection {
    kernels: HashMap<String, Kernel>,
    /// Whether the program has variables that outlive a dispatch, or has them under macros that are in doubt.
    pub has_variables: bool,
    /// The built-in functions and options that leave precision to the vendor.
    pub imprecise: BTreeSet<String>,
    /// Whether the program surely launches kernels from the device.
    pub enqueues_kernels: bool,
    variables: Vec<Variable>,
    units: Vec<Agreement>,
    compiler: Compiler,
}

/// A kernel that a program defines.
#[derive(Debug, Clone, Default)]
pub struct Kernel {
    /// Its parameters in the likeliest reading. [`Reflection::sure_params`] leaves out what is in doubt.
    pub params: Vec<Param>,
    /// The index of its translation unit in [`Program::units`].
    pub unit: usize,
}

impl Reflection {
    /// Reads a program. It never fails: whatever cannot be understood is left out.
    pub fn of(program: &Program, device: &DeviceRecord) -> Self {
        Self::with_compiler(program, device, Compiler::default())
    }

    /// Reads a dispatch's program, with all that the dispatch records about the compiler.
    pub fn of_dispatch(dispatch: &Dispatch) -> Self {
        Self::with_compiler(&dispatch.program, &dispatch.device, dispatch.compiler.clone())
    }

    fn with_compiler(program: &Program, device: &DeviceRecord, compiler: Compiler) -> Self {
        let mut reflection = Self { compiler, ..Self::default() };
        for unit in program.units() {
            reflection.add(Agreement::of(unit, device, &reflection.compiler));
            reflection.imprecise.extend(options::imprecise(&unit.options));
        }
        reflection.imprecise.extend(options::imprecise(&program.options));
        reflection
    }

    fn add(&mut self, agreement: Agreement) {
        let index = self.units.len();
        let unit = &agreement.unit;
        for (name, params) in &unit.kernels {
            self.kernels.insert(name.clone(), Kernel { params: params.clone(), unit: index });
        }
        self.variables.extend(unit.variables.iter().map(|variable| Variable { unit: index, ..variable.clone() }));
        self.has_variables |= unit.has_variables;
        self.enqueues_kernels |= unit.enqueues_kernels;
        self.imprecise.extend(unit.imprecise.iter().cloned());
        self.units.push(agreement);
    }

    /// Reads the same program again, after asking the device's compiler about the doubts that matter. None if there
    /// are none, which is usual, or if nothing was learnt.
    ///
    /// `build` builds a probe on that device, and returns the kernels that it has.
    pub fn settled(
        &self,
        program: &Program,
        device: &DeviceRecord,
        mut build: impl FnMut(&MacroProbe) -> Vec<String>,
    ) -> Option<Self> {
        let mut settled = None;
        for _ in 0..MOST_ROUNDS {
            let latest = settled.as_ref().unwrap_or(self);
            let mut compiler = latest.compiler.clone();
            for probe in latest.macro_probes(program) {
                probe.record(&build(&probe), &mut compiler);
            }
            if compiler == latest.compiler {
                break;
            }
            settled = Some(Self::with_compiler(program, device, compiler));
        }
        settled
    }

    /// The probes that would settle the doubts that matter. Units with the same options share one.
    fn macro_probes(&self, program: &Program) -> Vec<MacroProbe> {
        let mut questions: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
        for (unit, agreement) in program.units().into_iter().zip(&self.units) {
            if !agreement.questions.is_empty() && agreement.has_doubts_that_matter() {
                questions.entry(options_for_macros(&unit.options)).or_default().extend(agreement.questions.clone());
            }
        }
        questions.into_iter().map(|(options, conditions)| MacroProbe::new(options, &conditions)).collect()
    }

    /// What it knows of the compiler, which is what a capture should record.
    pub fn compiler(&self) -> &Compiler {
        &self.compiler
    }

    /// Whether any condition in the program asks about the compiler, so that another may read it otherwise.
    pub fn depends_on_compiler(&self) -> bool {
        self.units.iter().any(|unit| unit.depends_on_compiler)
    }

    pub fn kernel(&self, name: &str) -> Option<&Kernel> {
        self.kernels.get(name)
    }

    /// How many parameters a kernel has, unless that is in doubt.
    pub fn sure_param_count(&self, name: &str) -> Option<usize> {
        let kernel = self.kernel(name)?;
        let unit = &self.units[kernel.unit];
        let count = kernel.params.len();

        let mut others = unit.other_params.get(name).into_iter().flatten();
        if unit.doubts_everything || others.any(|params| params.len() != count) { None } else { Some(count) }
    }

    /// The parameters of a kernel that is known to have `count` of them. None stands for one whose kind is in doubt,
    /// and a name or a type that is in doubt is left out.
    pub fn sure_params(&self, name: &str, count: usize) -> Option<Vec<Option<Param>>> {
        let kernel = self.kernel(name)?;
        let unit = &self.units[kernel.unit];
        if unit.doubts_everything {
            return Some(vec![None; count]);
        }

        let others = unit.other_params.get(name).into_iter().flatten();
        let mut lists = [&kernel.params].into_iter().chain(others).filter(|params| params.len() == count);
        let mut sure: Vec<_> = lists.next()?.iter().cloned().map(Some).collect();
        for list in lists {
            for (ours, theirs) in sure.iter_mut().zip(list) {
                *ours = ours.take().and_then(|ours| in_common(ours, theirs));
            }
        }
        Some(sure)
    }

    /// Whether a parameter that a driver takes for a value may be a sampler or a queue behind a typedef.
    pub fn may_hide_its_kind(param: &Param) -> bool {
        param.kind == ParamKind::Value && param.type_name.as_deref().is_some_and(|name| Type::builtin(name).is_none())
    }

    /// The kind of a kernel's parameter, as a driver has reported it. Some drivers do not look through typedefs. None
    /// if the program does not tell either.
    pub fn kind_of_reported(&self, kernel: &str, param: &Param) -> Option<ParamKind> {
        let Some(name) = param.type_name.as_deref().filter(|_| Self::may_hide_its_kind(param)) else {
            return Some(param.kind);
        };
        self.units[self.kernel(kernel)?.unit].unit.typedef_kinds.get(name).copied()
    }

    /// The variables that outlive a dispatch and that a kernel can change, in the order of their definitions.
    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    /// Whether [`Self::variables`] may lack some: a unit cannot be read, or a macro that is in doubt may add one.
    pub fn may_have_other_variables(&self) -> bool {
        self.units.iter().any(|unit| unit.may_have_other_variables)
    }

    /// Whether the program may launch kernels from the device: it does, a unit cannot be read, or it is in doubt.
    pub fn may_enqueue_kernels(&self) -> bool {
        self.units.iter().any(|unit| unit.may_enqueue_kernels)
    }

    /// Resolves a type's name as `kernel` sees it, by the layout rules of OpenCL C. A type that is in doubt is plain
    /// bytes, or None if its size is in doubt too.
    pub fn resolve(&self, kernel: &str, name: &str) -> Option<Type> {
        if !self.doubts_type(kernel, name) {
            return self.likeliest_type(kernel, name);
        }
        let size = (*self.unit_declaring(kernel, name)?.doubtful_types.get(name)?)?;
        Some(Type::Bytes(size))
    }

    /// Whether a type depends on macros that are not known.
    pub fn doubts_type(&self, kernel: &str, name: &str) -> bool {
        self.unit_declaring(kernel, name).is_some_and(|unit| unit.doubts_type(name))
    }

    /// Whether the program declares a type, be it understood here or not.
    pub fn declares_type(&self, kernel: &str, name: &str) -> bool {
        self.unit_declaring(kernel, name).is_some()
    }

    /// A type in the likeliest reading, for a [`Probe`](crate::probe::Probe) to confirm.
    pub fn likeliest_type(&self, kernel: &str, name: &str) -> Option<Type> {
        if name.ends_with('*') {
            return Some(Type::Pointer);
        }
        let Some(declaring) = self.unit_declaring(kernel, name) else {
            return Type::builtin(name);
        };

        let ty = declaring.unit.types.get(name).filter(|ty| ty.size() > 0)?;
        Some(if declaring.doubts_everything { ty.with_every_byte() } else { ty.clone() })
    }

    /// The kernel's own translation unit if that declares a type, or else the first that does.
    fn unit_declaring(&self, kernel: &str, name: &str) -> Option<&Agreement> {
        if Type::builtin(name).is_some() {
            return None;
        }
        let own = self.kernel(kernel).map(|kernel| &self.units[kernel.unit]);
        let mut units = own.into_iter().chain(&self.units);
        units.find(|each| each.unit.types.contains_key(name) || each.unit.unread_types.contains(name))
    }
}

/// What two readings of a parameter agree on. None if they do not even agree on its kind.
fn in_common(mut ours: Param, theirs: &Param) -> Option<Param> {
    if ours.name != theirs.name {
        ours.name = None;
    }
    if ours.type_name != theirs.type_name {
        ours.type_name = None;
    }
    if ours.kind == theirs.kind { Some(ours) } else { None }
}

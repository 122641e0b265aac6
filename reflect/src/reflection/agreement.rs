//! What all the readings of a unit agree on, and what stays in doubt.

use crate::preprocess::{Language, Predefined, Readings};
use crate::token::{Token, UNCERTAIN};
use crate::type_name::element_name;
use crate::unit::Unit;
use crate::{declarations, spirv};
use clreplay_compare::Type;
use clreplay_format::{Code, Compiler, DeviceRecord, Param, Program, Source};
use std::collections::{BTreeSet, HashMap};

/// One unit over all its readings. What a reading lacks altogether is no disagreement: a kernel that ran is there,
/// and so are its types.
#[derive(Debug, Default)]
pub(super) struct Agreement {
    /// The likeliest reading, with the kernels and types that only others have, and the variables that all have.
    pub unit: Unit,
    /// The further lists of parameters that other readings give a kernel.
    pub other_params: HashMap<String, Vec<Vec<Param>>>,
    /// The types that differ between readings, each with its size if that does not.
    pub doubtful_types: HashMap<String, Option<usize>>,
    /// Whether some readings were left out, so that anything may differ.
    pub doubts_everything: bool,
    pub may_have_other_variables: bool,
    pub may_enqueue_kernels: bool,
    /// Whether any of its conditions asks about the compiler.
    pub depends_on_compiler: bool,
    /// The conditions that a compiler could settle.
    pub questions: BTreeSet<String>,
}

impl Agreement {
    pub(super) fn of(unit: &Program, device: &DeviceRecord, compiler: &Compiler) -> Self {
        let unreadable = || Self { may_have_other_variables: true, may_enqueue_kernels: true, ..Self::default() };
        match &unit.code {
            Code::Source(source) => Self::of_source(source, &unit.options, device, compiler),
            Code::Spirv { file, .. } => spirv::parse(&file.bytes).map_or_else(unreadable, Self::starting_with),
            _ => unreadable(),
        }
    }

    fn starting_with(unit: Unit) -> Self {
        Self { may_enqueue_kernels: unit.enqueues_kernels, unit, ..Self::default() }
    }

    fn of_source(source: &Source, build_options: &str, device: &DeviceRecord, compiler: &Compiler) -> Self {
        let mut readings = Readings::new(source, Predefined::new(build_options, device), compiler);
        let mut agreement = Self::of_readings(&mut readings, device);
        agreement.questions = readings.questions();
        agreement.doubts_everything = readings.are_too_many();

        let is_partly_read = readings.are_too_many() || readings.were_cut_short();
        agreement.may_have_other_variables |= is_partly_read;
        agreement.may_enqueue_kernels |= is_partly_read;

        if Language::of(build_options).is_before_2_0() {
            agreement.unit.enqueues_kernels = false;
            agreement.may_enqueue_kernels = false;
            agreement.may_have_other_variables = false;
            agreement.unit.has_variables = !agreement.unit.variables.is_empty();
        }
        agreement
    }

    fn of_readings(readings: &mut Readings, device: &DeviceRecord) -> Self {
        let Some(mut likeliest) = readings.next() else {
            return Self::default();
        };
        if !likeliest.is_possible
            && let Some(possible) = readings.find(|reading| reading.is_possible)
        {
            likeliest = possible;
        }

        let mut agreement = Self::starting_with(declarations::parse(&likeliest.tokens, device));
        agreement.depends_on_compiler = likeliest.tokens.iter().any(|token| token.is(UNCERTAIN));
        for reading in readings {
            if reading.is_possible && !unmarked(&reading.tokens).eq(unmarked(&likeliest.tokens)) {
                agreement.add(declarations::parse(&reading.tokens, device));
            }
        }
        agreement
    }

    fn add(&mut self, other: Unit) {
        self.add_variables(&other);
        self.unit.enqueues_kernels &= other.enqueues_kernels;
        self.may_enqueue_kernels |= other.enqueues_kernels;

        for (name, params) in other.kernels {
            self.add_kernel(name, params);
        }
        for (name, ty) in other.types {
            self.add_type(name, ty);
        }
        for name in other.unread_types {
            if self.unit.types.contains_key(&name) {
                self.doubtful_types.insert(name.clone(), None);
            }
            self.unit.unread_types.insert(name);
        }
    }

    fn add_variables(&mut self, other: &Unit) {
        let ours = &mut self.unit.variables;
        let count = ours.len();
        ours.retain_mut(|variable| {
            let is_same = |theirs: &&_| variable.is_same_as(theirs);
            let Some(theirs) = other.variables.iter().find(is_same) else {
                return false;
            };
            if theirs.ty != variable.ty {
                variable.ty = None;
            }
            true
        });

        self.may_have_other_variables |= ours.len() != count || other.variables.len() != count;
        self.unit.has_variables |= other.has_variables;
    }

    fn add_kernel(&mut self, name: String, params: Vec<Param>) {
        let Some(likeliest) = self.unit.kernels.get(&name) else {
            self.unit.kernels.insert(name, params);
            return;
        };
        if *likeliest != params {
            self.other_params.entry(name).or_default().push(params);
        }
    }

    fn add_type(&mut self, name: String, theirs: Type) {
        let Some(ours) = self.unit.types.get_mut(&name) else {
            if self.unit.unread_types.contains(&name) {
                self.doubtful_types.insert(name.clone(), None);
            }
            self.unit.types.insert(name, theirs);
            return;
        };
        if *ours == theirs || ours.same_layout(&theirs) {
            return;
        }

        *ours = ours.with_every_byte();
        if ours.size() != theirs.size() {
            self.doubtful_types.insert(name, None);
        } else if !ours.same_layout(&theirs.with_every_byte()) {
            self.doubtful_types.entry(name).or_insert(Some(ours.size()));
        }
    }

    pub(super) fn doubts_type(&self, name: &str) -> bool {
        self.doubts_everything || self.doubtful_types.contains_key(name)
    }

    /// Whether the readings disagree on anything that a capture or a comparison needs.
    pub(super) fn has_doubts_that_matter(&self) -> bool {
        let mut type_names = self.unit.kernels.values().flatten().filter_map(|param| param.type_name.as_deref());
        self.doubts_everything
            || self.may_have_other_variables
            || self.may_enqueue_kernels != self.unit.enqueues_kernels
            || !self.other_params.is_empty()
            || self.unit.variables.iter().any(|variable| variable.ty.is_none())
            || type_names.any(|name| self.doubts_type(&element_name(name)))
    }
}

fn unmarked(tokens: &[Token]) -> impl Iterator<Item = &str> {
    tokens.iter().filter(|token| !token.is(UNCERTAIN)).map(|token| &*token.text)
}

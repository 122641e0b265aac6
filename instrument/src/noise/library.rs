//! The OpenCL C that a noisy unit calls: a function for each step and type that it uses.

use super::bounds::Precision;
use super::seed::{FLUSHES, LEANS, LEANS_IN, LEANS_OUT};
use super::step::{FILTER_STEPS, Product, Step, Term};
use crate::numeric::Numeric;
use clreplay_compare::Scalar;
use std::collections::BTreeMap;

/// For each lane of a cross product, the two lanes of the factors that make it. A fourth lane is zero.
pub(super) const CROSSED_LANES: [[usize; 2]; 3] = [[1, 2], [2, 0], [0, 1]];

/// What a pass has found in a program.
#[derive(Debug, Clone, Default)]
pub struct Traits {
    /// Whether anything in it rounds. If not, there is no need to run it.
    pub rounds: bool,
    /// Whether it calculates with floats, and does not merely move them. Then the sign of a zero and the bits of a
    /// NaN are up to the vendor.
    pub calculates: bool,
    /// Whether it has atomics, through which the order of a sum may change from run to run.
    pub has_atomics: bool,
    pub filters_images: bool,
    /// The functions that the specification gives no tight bound, with the ULP that each was given.
    pub assumed_bounds: BTreeMap<String, u64>,
}

/// How a library's functions are reached.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Linkage {
    /// They stand in front of the unit.
    Included,
    /// They are a unit of their own.
    Linked,
}

pub(crate) struct Library<'a> {
    precision: Precision,
    pub traits: &'a mut Traits,
    linkage: Linkage,
    flushes_doubles: bool,
    scalars: Vec<Scalar>,
    /// Definitions, by their names.
    on_scalars: BTreeMap<String, String>,
    on_vectors: BTreeMap<String, String>,
}

impl<'a> Library<'a> {
    pub(super) fn new(precision: Precision, flushes_doubles: bool, linkage: Linkage, traits: &'a mut Traits) -> Self {
        Self {
            precision,
            traits,
            linkage,
            flushes_doubles,
            scalars: Vec::new(),
            on_scalars: BTreeMap::new(),
            on_vectors: BTreeMap::new(),
        }
    }

    /// The step for the result of a built-in function, if it has a bound.
    pub(super) fn result_of(&mut self, function: &str, scalar: Scalar) -> Option<Step> {
        let bound = self.precision.bound(function, scalar)?;
        if bound.is_assumed {
            self.traits.assumed_bounds.entry(function.into()).or_insert(bound.ulp as u64);
        }
        Some(Step::Result(function.into(), bound))
    }

    /// The name of the function that does a step on each lane. It takes the step's operands, and then the seed.
    pub(super) fn function(&mut self, step: &Step, ty: Numeric) -> String {
        let names = &["a", "b", "c", "d"][..step.operands()];
        let mut params: Vec<_> = names.iter().map(|name| format!("{ty} {name}")).collect();
        if step.takes_image_format() {
            params.push("uint format, uint order".into());
        }
        let operands = |index| names.iter().map(|name| lane(name, ty, index)).collect::<Vec<_>>();

        let name = format!("clreplay_{}_{ty}", step.name());
        if ty.lanes > 1 {
            let lanes: Vec<_> = (0..ty.lanes).map(|index| self.call(step, ty, operands(index))).collect();
            self.on_vectors.insert(name.clone(), definition(&name, ty, &params, &vector(ty, &lanes)));
            return name;
        }

        self.traits.rounds = true;
        self.traits.calculates |= step.calculates();
        self.traits.filters_images |= *step == Step::ChannelFiltered;
        if !self.scalars.contains(&ty.scalar) {
            self.scalars.push(ty.scalar);
        }
        let value = step.on_lane(ty.scalar, &operands(0), self.precision);
        self.on_scalars.insert(name.clone(), definition(&name, ty, &params, &value));
        name
    }

    /// The same for `dot`, whose arguments have this type.
    pub(super) fn dot(&mut self, ty: Numeric) -> String {
        let factors = |index| vec![lane("a", ty, index), lane("b", ty, index)];
        let mut sum = self.call(&Step::Multiply(Product::ON_RIGHT), ty, factors(0));
        for index in 1..ty.lanes {
            sum = self.call(&Step::Mad, ty, [factors(index), vec![sum]].concat());
        }
        self.of_two_vectors("dot", ty, ty.lane(), &sum)
    }

    /// The same for `cross`.
    pub(super) fn cross(&mut self, ty: Numeric) -> String {
        let mut lanes = vec![format!("({})0", ty.lane()); ty.lanes];
        for (result, [first, second]) in lanes.iter_mut().zip(CROSSED_LANES) {
            let operands =
                vec![lane("a", ty, first), lane("b", ty, second), lane("a", ty, second), lane("b", ty, first)];
            *result = self.call(&Step::Determinant, ty, operands);
        }
        self.of_two_vectors("cross", ty, ty, &vector(ty, &lanes))
    }

    /// A step on one lane of a vector.
    fn call(&mut self, step: &Step, ty: Numeric, operands: Vec<String>) -> String {
        let format = if step.takes_image_format() { ", format, order" } else { "" };
        format!("{}({}{format}, seed)", self.function(step, ty.lane()), operands.join(", "))
    }

    fn of_two_vectors(&mut self, function: &str, ty: Numeric, result: Numeric, value: &str) -> String {
        let name = format!("clreplay_{function}_{ty}");
        self.on_vectors.insert(name.clone(), definition(&name, result, &[format!("{ty} a, {ty} b")], value));
        name
    }

    pub(super) fn is_empty(&self) -> bool {
        self.on_scalars.is_empty()
    }

    pub(super) fn text(&self) -> String {
        if self.is_empty() {
            return String::new();
        }
        let mut text = String::new();
        let constants = [
            ("FLUSHES", FLUSHES),
            ("LEANS", LEANS),
            ("LEANS_OUT", LEANS_OUT),
            ("LEANS_IN", LEANS_IN),
            ("ALONE", Term::Alone as u32),
            ("OF_FREE_SUM", Term::OfFreeSum as u32),
            ("FILTER_STEPS", FILTER_STEPS),
            ("IS_RELAXED", self.precision.is_relaxed.into()),
            ("MAY_FLUSH_half", 1),
            ("MAY_FLUSH_float", 1),
            ("MAY_FLUSH_double", self.flushes_doubles.into()),
        ];
        for (name, value) in constants {
            text += &format!("#define CLREPLAY_{name} {value}\n");
        }

        text += include_str!("common.cl");
        for &scalar in &self.scalars {
            text += &lanes_of(scalar);
        }

        // Inlined at each of a thousand operations, a step takes far longer to build than to call. Those on vectors
        // must be inlined: Intel's compiler gets a call with a `float3` wrong.
        let linkage = if self.linkage == Linkage::Included { "CLREPLAY_STATIC" } else { "" };
        for definition in self.on_scalars.values() {
            text += &format!("{linkage} __attribute__((noinline)) {definition}");
        }
        for definition in self.on_vectors.values() {
            text += &format!("{linkage} __attribute__((always_inline)) {definition}");
        }
        text
    }
}

fn definition(name: &str, result: Numeric, params: &[String], value: &str) -> String {
    format!("{result} {name}({}, uint seed) {{ return {value}; }}\n", params.join(", "))
}

fn lane(name: &str, ty: Numeric, index: usize) -> String {
    if ty.lanes == 1 { name.into() } else { format!("{name}.s{index:x}") }
}

fn vector(ty: Numeric, lanes: &[String]) -> String {
    format!("({ty})({})", lanes.join(", "))
}

fn lanes_of(scalar: Scalar) -> String {
    // A `half` has so few bits that a wider reach would hide bugs.
    let (extension, bits, wide, fraction, reach) = match scalar {
        Scalar::F16 => ("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n", "ushort", "float", "10", "1.0f"),
        Scalar::F64 => ("#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n", "ulong", "double", "52", "1.5f"),
        _ => ("", "uint", "float", "23", "1.5f"),
    };
    let names = [("NUMBER", scalar.name()), ("BITS", bits), ("WIDE", wide), ("FRACTION", fraction), ("REACH", reach)];

    let mut text = include_str!("lanes.cl").to_owned();
    for (name, value) in names {
        text = text.replace(name, value);
    }
    format!("{extension}{text}")
}

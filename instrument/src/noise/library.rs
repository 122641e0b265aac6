//! The OpenCL C that a noisy unit calls: a function for each step and type that it uses.

use super::bounds::Precision;
use super::seed::{FLUSHES, LEANS, LEANS_IN, LEANS_OUT};
use super::step::{FILTER_STEPS, Step};
use crate::numeric::Numeric;
use clreplay_compare::Scalar;
use std::collections::BTreeMap;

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

pub(super) struct Library<'a> {
    pub precision: Precision,
    pub traits: &'a mut Traits,
    linkage: Linkage,
    flushes_doubles: bool,
    scalars: Vec<Scalar>,
    /// By their names.
    functions: BTreeMap<String, String>,
}

impl<'a> Library<'a> {
    pub(super) fn new(precision: Precision, flushes_doubles: bool, linkage: Linkage, traits: &'a mut Traits) -> Self {
        Self { precision, traits, linkage, flushes_doubles, scalars: Vec::new(), functions: BTreeMap::new() }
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
        self.traits.calculates |= step.calculates();
        self.traits.filters_images |= *step == Step::ChannelFiltered;

        let names = &["a", "b", "c", "d"][..step.operands()];
        let mut params: Vec<_> = names.iter().map(|name| format!("{ty} {name}")).collect();
        if step.takes_image_format() {
            params.push("uint format, uint order".into());
        }
        let lanes = (0..ty.lanes).map(|index| {
            let operands: Vec<_> = names.iter().map(|name| lane(name, ty, index)).collect();
            step.on_lane(ty.scalar, &operands, self.precision)
        });
        let value = vector(ty, lanes);
        self.define(&step.name(), ty, ty, &params, value)
    }

    /// The same for `dot`, whose arguments have this type.
    pub(super) fn dot(&mut self, ty: Numeric) -> String {
        self.traits.calculates = true;
        let factors = |index| vec![lane("a", ty, index), lane("b", ty, index)];

        let mut sum = Step::MultiplyOnRight.on_lane(ty.scalar, &factors(0), self.precision);
        for index in 1..ty.lanes {
            sum = Step::Mad.on_lane(ty.scalar, &[factors(index), vec![sum]].concat(), self.precision);
        }
        self.define("dot", ty, ty.lane(), &[format!("{ty} a, {ty} b")], sum)
    }

    /// The same for `cross`.
    pub(super) fn cross(&mut self, ty: Numeric) -> String {
        self.traits.calculates = true;
        let lanes = (0..ty.lanes).map(|index| {
            let Some([first, second]) = crossed_lanes(index) else { return format!("({})0", ty.lane()) };
            let operands = [lane("a", ty, first), lane("b", ty, second), lane("a", ty, second), lane("b", ty, first)];
            Step::Determinant.on_lane(ty.scalar, &operands, self.precision)
        });
        let value = vector(ty, lanes);
        self.define("cross", ty, ty, &[format!("{ty} a, {ty} b")], value)
    }

    fn define(&mut self, step: &str, ty: Numeric, result: Numeric, params: &[String], value: String) -> String {
        self.traits.rounds = true;
        if !self.scalars.contains(&ty.scalar) {
            self.scalars.push(ty.scalar);
        }
        let name = format!("clreplay_{step}_{ty}");
        let definition = format!("{result} {name}({}, uint seed) {{ return {value}; }}\n", params.join(", "));
        self.functions.insert(name.clone(), definition);
        name
    }

    pub(super) fn is_empty(&self) -> bool {
        self.functions.is_empty()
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
        for definition in self.functions.values() {
            if self.linkage == Linkage::Included {
                text += "CLREPLAY_STATIC ";
            }
            // Inlined at each of a thousand operations, they would take far longer to build than to call.
            text += &std::env::var("X_ATTR").unwrap_or("__attribute__((noinline)) ".into());
            text += definition;
        }
        text
    }
}

/// The two lanes of the factors that make one lane of a cross product. The fourth has none.
pub(super) fn crossed_lanes(index: usize) -> Option<[usize; 2]> {
    if index < 3 { Some([(index + 1) % 3, (index + 2) % 3]) } else { None }
}

fn lane(name: &str, ty: Numeric, index: usize) -> String {
    if ty.lanes == 1 { name.into() } else { format!("{name}.s{index:x}") }
}

fn vector(ty: Numeric, lanes: impl Iterator<Item = String>) -> String {
    format!("({ty})({})", lanes.collect::<Vec<_>>().join(", "))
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

//! The steps to simpler values, in memory and in the numbers that are passed.

use super::step::Step;
use crate::basics::error::Result;
use crate::operations::reduce::specimen::Specimen;
use crate::types::resolver::{Authority, TypeResolver};
use clreplay_compare::{Scalar, Type};
use clreplay_format::{Binding, Data, Reader, Side};
use std::sync::Arc;

/// The most parts that an allocation is cleared in.
const MOST_PARTS: u64 = 16;
/// Counting starts again after this, which every type can hold.
const LAST_COUNT: usize = 100;

/// The type of an argument, or of what it points to.
pub(super) fn element_of(specimen: &Specimen, arg: usize) -> Option<Type> {
    TypeResolver::default().of_arg(&specimen.as_it_runs().dispatch, &specimen.launch().args[arg], Authority::Program)
}

pub(super) fn input_of(specimen: &Specimen, allocation: usize) -> Result<Vec<u8>> {
    let content = specimen.capture.memory(allocation, Side::Before)?;
    Ok(Reader::default().read(content, 0..content.size as usize)?)
}

fn with_input(base: &Specimen, allocation: usize, bytes: Vec<u8>) -> Specimen {
    let mut specimen = base.clone();
    specimen.launch_mut().allocations[allocation].before = Data::Bytes(Arc::new(bytes));
    specimen
}

pub(super) fn fill_steps(specimen: &Specimen) -> Vec<Step> {
    let allocations = specimen.kept_allocations();
    let mut steps: Vec<_> = allocations.iter().map(|&allocation| Step::Fill { allocation }).collect();
    for parts in (1..=MOST_PARTS.ilog2()).map(|bits| 1 << bits) {
        for &allocation in &allocations {
            steps.extend((0..parts).map(|part| Step::Clear { allocation, part, parts }));
        }
    }
    steps
}

fn elements_of(specimen: &Specimen, allocation: usize) -> Type {
    let is_on_it =
        |&arg: &usize| specimen.launch().args[arg].binding.view().is_some_and(|view| view.allocation == allocation);
    let arg = specimen.kept_args().into_iter().find(is_on_it);
    arg.and_then(|arg| element_of(specimen, arg)).unwrap_or(Type::Scalar(Scalar::U8))
}

/// Zeros, ones, and the numbers from 1 on.
fn patterns(element: &Type, size: usize) -> impl Iterator<Item = Vec<u8>> {
    [0, 1, LAST_COUNT].into_iter().map(move |last| {
        let mut bytes = vec![0; size];
        let mut numbers = (1..=last).cycle();
        for place in bytes.chunks_exact_mut(element.size()).filter(|_| last > 0) {
            for run in element.runs().into_iter().filter(|run| !run.exact) {
                for (number, value) in
                    place[run.offset..run.end()].chunks_exact_mut(run.scalar.size()).zip(&mut numbers)
                {
                    number.copy_from_slice(&run.scalar.parse(&value.to_string()).expect("every type holds it"));
                }
            }
        }
        bytes
    })
}

/// With each pattern that is simpler than what the allocation has.
pub(super) fn filled(base: &Specimen, allocation: usize) -> Result<Vec<Specimen>> {
    let input = input_of(base, allocation)?;
    let element = elements_of(base, allocation);
    let simpler = patterns(&element, input.len()).take_while(|pattern| *pattern != input);
    Ok(simpler.map(|pattern| with_input(base, allocation, pattern)).collect())
}

/// None if the allocation is simple as it is.
pub(super) fn cleared(base: &Specimen, allocation: usize, part: u64, parts: u64) -> Result<Option<Specimen>> {
    let mut input = input_of(base, allocation)?;
    let element = elements_of(base, allocation);
    let elements = (input.len() / element.size()) as u64;
    let [start, end] = [part, part + 1].map(|part| (elements * part / parts) as usize * element.size());
    if input[start..end].iter().all(|&byte| byte == 0)
        || patterns(&element, input.len()).any(|pattern| pattern == input)
    {
        return Ok(None);
    }
    input[start..end].fill(0);
    Ok(Some(with_input(base, allocation, input)))
}

pub(super) fn number_steps(specimen: &Specimen) -> Vec<Step> {
    let mut steps = Vec::new();
    for arg in specimen.kept_args() {
        if let Binding::Value(bytes) = &specimen.launch().args[arg].binding {
            steps.extend([Step::Lower { arg, bytes: bytes.clone() }, Step::Embed { arg }]);
        }
    }
    steps
}

/// The type and the bits of an argument that is one number.
fn number(specimen: &Specimen, arg: usize) -> Option<(Scalar, u64)> {
    match (&specimen.launch().args[arg].binding, element_of(specimen, arg)?) {
        (Binding::Value(bytes), Type::Scalar(scalar)) if bytes.len() == scalar.size() => {
            Some((scalar, scalar.bits(bytes)))
        }
        _ => None,
    }
}

/// An argument as OpenCL C spells it.
pub(super) fn literal(specimen: &Specimen, arg: usize) -> Option<String> {
    let (scalar, bits) = number(specimen, arg).filter(|&(scalar, bits)| scalar.to_f64(bits).is_finite())?;
    let suffix = match scalar {
        Scalar::F16 => "h",
        Scalar::F32 => "f",
        Scalar::U32 => "u",
        Scalar::I64 => "l",
        Scalar::U64 => "ul",
        _ => "",
    };
    Some(scalar.show(bits) + suffix)
}

/// With 0, with 1, and for an integer with its half, as far as those are less.
pub(super) fn lowered(base: &Specimen, arg: usize) -> Vec<Specimen> {
    let Some((scalar, bits)) = number(base, arg) else { return Vec::new() };
    let value = scalar.to_f64(bits);
    let half = if scalar.is_float() { 0.0 } else { (value / 2.0).trunc() };

    let mut specimens = Vec::new();
    for lower in [0.0, 1.0]
        .into_iter()
        .take_while(|&lower| lower != value)
        .chain([half].into_iter().filter(|half| half.abs() > 1.0))
    {
        let mut specimen = base.clone();
        specimen.launch_mut().args[arg].binding = Binding::Value(scalar.parse(&lower.to_string()).expect("it is less"));
        specimens.push(specimen);
    }
    specimens
}

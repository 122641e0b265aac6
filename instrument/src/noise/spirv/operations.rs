//! The noisy form of each instruction.

use super::images::{self, Samplers};
use super::lanes::{Lanes, Value};
use crate::noise::library::{CROSSED_LANES, Library};
use crate::noise::step::{Product, Step, Term};
use crate::spirv::editor::Editor;
use crate::spirv::unit::{SpirvUnit, ids};
use clreplay_format::Launch;
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Op, StorageClass, Word};
use std::collections::HashSet;

pub(crate) fn rewrite(editor: Editor, launch: &Launch, library: &mut Library) -> Vec<u8> {
    let samplers = Samplers::of(editor.unit, launch);
    let sums = Sums::of(editor.unit);
    editor.rewrite(|editor, instruction| {
        library.traits.has_atomics |= instruction.class.opname.starts_with("Atomic");
        let mut lanes = Lanes { editor, library };
        if instruction.class.opname.starts_with("Image") {
            return images::noisy(&mut lanes, instruction, &samplers);
        }
        noisy(&mut lanes, instruction, &sums).map(|value| value.id)
    })
}

/// The values that sums take on their left and on their right.
#[derive(Default)]
struct Sums {
    left: HashSet<Word>,
    right: HashSet<Word>,
}

impl Sums {
    fn of(unit: &SpirvUnit) -> Self {
        let mut sums = Self::default();
        for instruction in unit.module.all_inst_iter() {
            if let (Op::FAdd | Op::FSub, &[left, right]) = (instruction.class.opcode, &ids(instruction)[..]) {
                sums.left.insert(left);
                sums.right.insert(right);
            }
        }
        sums
    }
}

/// Whether a value is a sum, or comes from a loop, or from private or local memory that may hold one.
fn may_be_sum(unit: &SpirvUnit, value: Word) -> bool {
    let Some(definition) = unit.definition(value) else { return false };
    match definition.class.opcode {
        Op::FAdd | Op::FSub | Op::Dot | Op::Phi => true,
        Op::Load => unit.type_of(ids(definition)[0]).is_some_and(|pointer| {
            matches!(pointer.operands[0], Operand::StorageClass(StorageClass::Function | StorageClass::Workgroup))
        }),
        _ => unit.built_in(definition).is_some_and(|(name, _)| matches!(name.as_str(), "mad" | "fma")),
    }
}

fn noisy(lanes: &mut Lanes, instruction: &Instruction, sums: &Sums) -> Option<Value> {
    let unit = lanes.editor.unit;
    let result = lanes.value(instruction.result_id?)?;
    let mut operands = ids(instruction);
    let is_a_left_term = sums.left.contains(&result.id);

    let step = match instruction.class.opcode {
        Op::FAdd => {
            let has_sum = operands.iter().any(|&operand| may_be_sum(unit, operand));
            let is_in_sum = has_sum || is_a_left_term || sums.right.contains(&result.id);
            Step::Add(if is_in_sum { Term::OfFreeSum } else { Term::Alone })
        }
        // Compensated sums count on differences such as `a - (s - b)` being exact, so only rows count here.
        Op::FSub => {
            let is_in_row = (is_a_left_term || may_be_sum(unit, operands[0])) && !may_be_sum(unit, operands[1]);
            Step::Subtract(if is_in_row { Term::OfSum } else { Term::Alone })
        }
        Op::FMul | Op::VectorTimesScalar => {
            let is_constant = |id| unit.definition(id).is_some_and(|value| value.class.opname.contains("Constant"));
            if is_constant(operands[0]) {
                operands.reverse();
            }
            Step::Multiply(Product {
                is_on_right: sums.right.contains(&result.id),
                is_by_constant: is_constant(operands[1]),
            })
        }
        Op::FDiv => Step::Divide,
        Op::Dot => return dot(lanes, &operands),
        Op::ExtInst => return built_in(lanes, instruction, result),
        Op::AtomicFAddEXT => return atomic_sum(lanes, instruction, result),
        Op::GroupFAdd | Op::GroupNonUniformFAdd | Op::GroupNonUniformFMul => {
            return group_sum(lanes, instruction, result);
        }
        _ => return None,
    };
    Some(lanes.on_each_lane(&step, &lanes.values(&operands)?, &[]))
}

fn built_in(lanes: &mut Lanes, instruction: &Instruction, result: Value) -> Option<Value> {
    let (name, args) = lanes.editor.unit.built_in(instruction)?;
    let step = match name.as_str() {
        "mad" => Step::Mad,
        "fma" => Step::Fma,
        "mix" => Step::Mix,
        "cross" => return cross(lanes, &args),
        "sincos" => return sincos(lanes, instruction, result, *args.get(1)?),
        "fmin" | "fmax" | "fmin_common" | "fmax_common" | "fclamp" => {
            lanes.library.traits.calculates = true;
            return None;
        }
        _ => return bounded(lanes, instruction, result, &name, &args),
    };
    Some(lanes.on_each_lane(&step, &lanes.values(&args)?, &[]))
}

fn bounded(lanes: &mut Lanes, instruction: &Instruction, result: Value, name: &str, args: &[Word]) -> Option<Value> {
    let step = lanes.library.result_of(name, result.ty.scalar)?;
    let mut flushed = Vec::new();
    for (index, &arg) in args.iter().enumerate() {
        if let Some(value) = lanes.value(arg) {
            // The first id names the set of functions.
            flushed.push((index + 1, lanes.on_each_lane(&Step::Flush, &[value], &[]).id));
        }
    }
    let plain = Value { id: lanes.editor.emit_changed(instruction, &flushed), ..result };
    Some(lanes.on_each_lane(&step, &[plain], &[]))
}

fn sincos(lanes: &mut Lanes, instruction: &Instruction, result: Value, pointer: Word) -> Option<Value> {
    let after_sine = lanes.library.result_of("sin", result.ty.scalar)?;
    let after_cosine = lanes.library.result_of("cos", result.ty.scalar)?;
    let sine = Value { id: lanes.editor.emit_changed(instruction, &[]), ..result };

    let cosine =
        Value { id: lanes.editor.emit(Op::Load, instruction.result_type?, vec![Operand::IdRef(pointer)]), ..result };
    let noisy_cosine = lanes.on_each_lane(&after_cosine, &[cosine], &[]);
    lanes.editor.emit_store(pointer, noisy_cosine.id);
    Some(lanes.on_each_lane(&after_sine, &[sine], &[]))
}

fn dot(lanes: &mut Lanes, operands: &[Word]) -> Option<Value> {
    let [a, b] = lanes.values(operands)?[..] else { return None };
    let mut sum = None;
    for index in 0..a.ty.lanes {
        let mut operands = vec![lanes.lane(a, index), lanes.lane(b, index)];
        let step = if sum.is_some() { Step::Mad } else { Step::Multiply(Product::ON_RIGHT) };
        operands.extend(sum);
        sum = Some(lanes.step(&step, &operands, &[]));
    }
    sum
}

fn cross(lanes: &mut Lanes, args: &[Word]) -> Option<Value> {
    let [a, b] = lanes.values(args)?[..] else { return None };
    let type_id = lanes.type_id(a.ty.lane());
    let zero = Value { id: lanes.editor.global(Op::ConstantNull, Some(type_id), Vec::new()), ty: a.ty.lane() };

    let mut results = vec![zero; a.ty.lanes];
    for (result, [first, second]) in results.iter_mut().zip(CROSSED_LANES) {
        let operands = [lanes.lane(a, first), lanes.lane(b, second), lanes.lane(a, second), lanes.lane(b, first)];
        *result = lanes.step(&Step::Determinant, &operands, &[]);
    }
    Some(lanes.join(&results))
}

/// The hardware rounds such a sum, so the noise goes in with a second atomic.
fn atomic_sum(lanes: &mut Lanes, instruction: &Instruction, result: Value) -> Option<Value> {
    const TERM: usize = 3;
    let term = lanes.value(*ids(instruction).get(TERM)?)?;

    let old = Value { id: lanes.editor.emit_changed(instruction, &[]), ..result };
    let error = lanes.step(&Step::AddError, &[old, term], &[]);
    lanes.editor.emit_changed(instruction, &[(TERM, error.id)]);
    Some(old)
}

fn group_sum(lanes: &mut Lanes, instruction: &Instruction, result: Value) -> Option<Value> {
    const WORK_GROUP: Operand = Operand::LiteralBit32(2);
    let [scope, term, ..] = ids(instruction)[..] else { return None };
    let is_work_group = lanes.editor.unit.definition(scope)?.operands == [WORK_GROUP];
    let step = if is_work_group { Step::OverGroup } else { Step::OverSubGroup };

    let term = lanes.on_each_lane(&step, &[lanes.value(term)?], &[]);
    let sum = Value { id: lanes.editor.emit_changed(instruction, &[(1, term.id)]), ..result };
    Some(lanes.on_each_lane(&step, &[sum], &[]))
}

//! Steps on one lane at a time. Only scalars are passed alike by a driver's SPIR-V and its OpenCL C.

use crate::noise::library::Library;
use crate::noise::step::Step;
use crate::numeric::Numeric;
use crate::spirv::editor::Editor;
use clreplay_compare::Scalar;
use rspirv::dr::Operand;
use rspirv::spirv::{Op, Word};

/// A floating-point value.
#[derive(Clone, Copy)]
pub(super) struct Value {
    pub id: Word,
    pub ty: Numeric,
}

pub(super) struct Lanes<'a, 'unit, 'traits> {
    pub editor: &'a mut Editor<'unit>,
    pub library: &'a mut Library<'traits>,
}

impl Lanes<'_, '_, '_> {
    /// A value of the module as it was, if it is of a floating-point type.
    pub(super) fn value(&self, id: Word) -> Option<Value> {
        Some(Value { id, ty: self.editor.unit.float(id)? })
    }

    pub(super) fn values(&self, ids: &[Word]) -> Option<Vec<Value>> {
        ids.iter().map(|&id| self.value(id)).collect()
    }

    pub(super) fn type_id(&mut self, ty: Numeric) -> Word {
        let scalar = self.editor.global(Op::TypeFloat, None, vec![Operand::LiteralBit32(8 * ty.scalar.size() as u32)]);
        if ty.lanes == 1 {
            return scalar;
        }
        self.editor.global(Op::TypeVector, None, vec![Operand::IdRef(scalar), Operand::LiteralBit32(ty.lanes as u32)])
    }

    pub(super) fn constant(&mut self, number: f32) -> Value {
        let ty = Numeric::scalar(Scalar::F32);
        let type_id = self.type_id(ty);
        Value { id: self.editor.global(Op::Constant, Some(type_id), vec![Operand::LiteralBit32(number.to_bits())]), ty }
    }

    /// A scalar stands for every lane.
    pub(super) fn lane(&mut self, value: Value, index: usize) -> Value {
        if value.ty.lanes == 1 {
            return value;
        }
        let ty = value.ty.lane();
        let type_id = self.type_id(ty);
        let operands = vec![Operand::IdRef(value.id), Operand::LiteralBit32(index as u32)];
        Value { id: self.editor.emit(Op::CompositeExtract, type_id, operands), ty }
    }

    pub(super) fn join(&mut self, lanes: &[Value]) -> Value {
        if let [scalar] = lanes {
            return *scalar;
        }
        // Drivers take this more readily than a composite that is constructed at once.
        let ty = Numeric { lanes: lanes.len(), ..lanes[0].ty };
        let type_id = self.type_id(ty);
        let mut id = self.editor.global(Op::ConstantNull, Some(type_id), Vec::new());
        for (index, lane) in lanes.iter().enumerate() {
            let operands = vec![Operand::IdRef(lane.id), Operand::IdRef(id), Operand::LiteralBit32(index as u32)];
            id = self.editor.emit(Op::CompositeInsert, type_id, operands);
        }
        Value { id, ty }
    }

    /// A step on scalars, and then on any integers that it takes.
    pub(super) fn step(&mut self, step: &Step, operands: &[Value], integers: &[Word]) -> Value {
        let ty = operands[0].ty;
        let type_id = self.type_id(ty);
        let uint = self.editor.uint();

        let floats = operands.iter().map(|operand| (operand.id, type_id));
        let args: Vec<_> = floats.chain(integers.iter().map(|&id| (id, uint))).collect();
        Value { id: self.editor.call(&self.library.function(step, ty), type_id, &args), ty }
    }

    pub(super) fn on_each_lane(&mut self, step: &Step, operands: &[Value], integers: &[Word]) -> Value {
        let mut results = Vec::new();
        for index in 0..operands.iter().map(|operand| operand.ty.lanes).max().unwrap_or(1) {
            let lanes: Vec<_> = operands.iter().map(|&operand| self.lane(operand, index)).collect();
            results.push(self.step(step, &lanes, integers));
        }
        self.join(&results)
    }
}

//! The types that a module declares.

use crate::bounds::within_bounds;
use crate::spirv::annotations::Annotations;
use crate::spirv::words::{Instruction, decoration, op, storage};
use clreplay_compare::{Field, Scalar, Struct, Type};
use clreplay_format::ParamKind;
use std::collections::HashMap;
use std::sync::Arc;

/// A type that is no plain value: a pointer, an image, a sampler, a queue or a pipe.
#[derive(Clone, Copy)]
struct Indirect {
    kind: ParamKind,
    /// The id of the type that a pointer points to.
    pointee: Option<u32>,
}

/// The types that a module has declared so far, by id.
#[derive(Default)]
pub(crate) struct TypeTable {
    types: HashMap<u32, Type>,
    indirect: HashMap<u32, Indirect>,
    /// The constants that fit 32 bits, for the lengths of arrays.
    constants: HashMap<u32, u32>,
}

impl TypeTable {
    /// Notes what an instruction declares, if that is a type or a constant.
    pub(crate) fn read(&mut self, instruction: &Instruction, annotations: &Annotations) {
        match (instruction.opcode, instruction.operands) {
            (op::CONSTANT, &[_, id, value] | &[_, id, value, 0]) => {
                self.constants.insert(id, value);
            }
            (opcode @ op::TYPE_INT..=op::TYPE_FORWARD_POINTER, &[id, ref operands @ ..]) => {
                if let Some(indirect) = indirect_type(opcode, operands) {
                    self.indirect.insert(id, indirect);
                }
                if let Some(ty) = self.value_type(opcode, id, operands, annotations).and_then(within_bounds) {
                    self.types.insert(id, ty);
                }
            }
            _ => {}
        }
    }

    /// The kind of a parameter that has this type.
    pub(crate) fn param_kind(&self, id: u32) -> ParamKind {
        self.indirect.get(&id).map_or(ParamKind::Value, |indirect| indirect.kind)
    }

    /// The type that a parameter's bytes have: what it points to, or else its own.
    pub(crate) fn element_type(&self, id: u32) -> Option<&Type> {
        let pointee = self.indirect.get(&id).and_then(|indirect| indirect.pointee);
        self.types.get(&pointee.unwrap_or(id))
    }

    /// What a value of the declared type is in memory. None if that is not known.
    fn value_type(&self, opcode: u32, id: u32, operands: &[u32], annotations: &Annotations) -> Option<Type> {
        match (opcode, operands) {
            // Kernels' integers have no sign in SPIR-V. Signed keeps small negative values near zero.
            (op::TYPE_INT, &[bits, ..]) => Scalar::with(bits as usize / 8, false, bits == 8).map(Type::Scalar),
            (op::TYPE_FLOAT, &[bits]) => Scalar::with(bits as usize / 8, true, false).map(Type::Scalar),
            (op::TYPE_VECTOR, [element, lanes]) => Type::builtin(&format!("{}{lanes}", self.types.get(element)?)),
            (op::TYPE_ARRAY, [element, length]) => {
                let element = self.types.get(element)?.clone();
                let length = *self.constants.get(length)?;
                Some(Type::Array(Box::new(element), length as usize))
            }
            (op::TYPE_STRUCT, members) => self.struct_type(id, members, annotations),
            (op::TYPE_POINTER, [_, _]) | (op::TYPE_FORWARD_POINTER, _) => Some(Type::Pointer),
            _ => None,
        }
    }

    fn struct_type(&self, id: u32, members: &[u32], annotations: &Annotations) -> Option<Type> {
        let name = match annotations.name(id) {
            Some(name) => name.replacen('.', " ", 1),
            None => format!("struct {id}"),
        };
        let packed = annotations.is_decorated(id, decoration::PACKED);
        let mut record = Struct { name, size: 0, align: 1, fields: Vec::new(), uncertain: false };

        for (index, member) in (0..).zip(members) {
            let ty = self.types.get(member)?.clone();
            let align = if packed { 1 } else { ty.align() };
            let offset = record.size.next_multiple_of(align);
            record.size = offset + ty.size();
            record.align = record.align.max(align);

            let name = annotations.member_name(id, index).map_or_else(|| format!("field{index}"), String::from);
            record.fields.push(Field { name, offset, ty });
        }
        record.size = record.size.next_multiple_of(record.align);

        // A union appears as a struct of one of its members.
        if record.name.starts_with("union") {
            record.fields.clear();
            record.uncertain = true;
        }
        Some(Type::Struct(Arc::new(record)))
    }
}

fn indirect_type(opcode: u32, operands: &[u32]) -> Option<Indirect> {
    match (opcode, operands) {
        (op::TYPE_POINTER, &[class, pointee]) => Some(Indirect { kind: pointer_kind(class), pointee: Some(pointee) }),
        (op::TYPE_IMAGE, _) => Some(Indirect { kind: ParamKind::Image, pointee: None }),
        (op::TYPE_SAMPLER, _) => Some(Indirect { kind: ParamKind::Sampler, pointee: None }),
        (op::TYPE_QUEUE | op::TYPE_PIPE, _) => Some(Indirect { kind: ParamKind::Opaque, pointee: None }),
        _ => None,
    }
}

fn pointer_kind(storage_class: u32) -> ParamKind {
    match storage_class {
        storage::WORKGROUP => ParamKind::Local,
        // This is how a struct is passed by value.
        storage::FUNCTION => ParamKind::Value,
        _ => ParamKind::Memory,
    }
}

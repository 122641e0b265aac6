//! Kernel signatures and types from a SPIR-V module.

use crate::bounds::is_tractable;
use crate::{Unit, element_name};
use clreplay_compare::{Field, Scalar, Struct, Type};
use clreplay_format::{Param, ParamKind};
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

const MAGIC: u32 = 0x0723_0203;

mod op {
    pub const NAME: u32 = 5;
    pub const MEMBER_NAME: u32 = 6;
    pub const STRING: u32 = 7;
    pub const EXTENDED_INSTRUCTION: u32 = 12;
    pub const ENTRY_POINT: u32 = 15;
    pub const TYPE_INT: u32 = 21;
    pub const TYPE_FLOAT: u32 = 22;
    pub const TYPE_VECTOR: u32 = 23;
    pub const TYPE_IMAGE: u32 = 25;
    pub const TYPE_SAMPLER: u32 = 26;
    pub const TYPE_ARRAY: u32 = 28;
    pub const TYPE_STRUCT: u32 = 30;
    pub const TYPE_POINTER: u32 = 32;
    pub const TYPE_QUEUE: u32 = 37;
    pub const TYPE_PIPE: u32 = 38;
    pub const TYPE_FORWARD_POINTER: u32 = 39;
    pub const CONSTANT: u32 = 43;
    pub const FUNCTION: u32 = 54;
    pub const FUNCTION_PARAMETER: u32 = 55;
    pub const FUNCTION_CALL: u32 = 57;
    pub const VARIABLE: u32 = 59;
    pub const DECORATE: u32 = 71;
    pub const GROUP_DECORATE: u32 = 74;
    pub const ENQUEUE_KERNEL: u32 = 292;
}

const STORAGE_WORKGROUP: u32 = 4;
const STORAGE_CROSS_WORKGROUP: u32 = 5;
const STORAGE_FUNCTION: u32 = 7;
const DECORATION_PACKED: u32 = 10;
const DECORATION_BUILT_IN: u32 = 11;
const DECORATION_CONSTANT: u32 = 22;
/// The `half_*` and `native_*` instructions of `OpenCL.std`.
const IMPRECISE_INSTRUCTIONS: std::ops::RangeInclusive<u32> = 67..=94;

pub(crate) fn parse(bytes: &[u8]) -> Option<Unit> {
    let mut words: Vec<u32> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    if words.first() == Some(&MAGIC.swap_bytes()) {
        words.iter_mut().for_each(|word| *word = word.swap_bytes());
    }
    let mut rest = words.get(5..).filter(|_| words[0] == MAGIC)?;
    let mut module = Module::default();
    while let Some(&first) = rest.first() {
        let instruction = rest.split_off(..(first >> 16) as usize)?;
        module.instruction(first & 0xffff, instruction.get(1..)?);
    }
    Some(module.finish())
}

fn text(words: &[u32]) -> String {
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
    String::from_utf8_lossy(&bytes).into_owned()
}

#[derive(Default)]
struct Module {
    unit: Unit,
    names: HashMap<u32, String>,
    member_names: HashMap<(u32, u32), String>,
    /// The source's spelling of each kernel's parameter types, where the translator kept it.
    spellings: HashMap<String, Vec<String>>,
    entry_points: Vec<(u32, String)>,
    decorations: HashSet<(u32, u32)>,
    constants: HashMap<u32, u32>,
    types: HashMap<u32, Type>,
    /// For the types that are not plain values: the kind of parameter, and the type that is pointed to.
    kinds: HashMap<u32, (ParamKind, Option<u32>)>,
    /// The types and ids of each function's parameters.
    parameters: HashMap<u32, Vec<(u32, u32)>>,
    first_callee: HashMap<u32, u32>,
    function: u32,
}

impl Module {
    fn instruction(&mut self, opcode: u32, operands: &[u32]) {
        match (opcode, operands) {
            (op::NAME, [id, name @ ..]) => drop(self.names.insert(*id, text(name))),
            (op::MEMBER_NAME, [id, member, name @ ..]) => drop(self.member_names.insert((*id, *member), text(name))),
            (op::STRING, [_, string @ ..]) => {
                if let Some((kernel, types)) =
                    text(string).strip_prefix("kernel_arg_type.").and_then(|s| s.split_once('.'))
                {
                    self.spellings.insert(kernel.into(), types.split_terminator(',').map(String::from).collect());
                }
            }
            (op::ENTRY_POINT, [_, id, name @ ..]) => self.entry_points.push((*id, text(name))),
            (op::DECORATE, &[id, decoration, ..]) => drop(self.decorations.insert((id, decoration))),
            (op::GROUP_DECORATE, [group, targets @ ..]) => {
                for decoration in [DECORATION_PACKED, DECORATION_CONSTANT] {
                    if self.decorations.contains(&(*group, decoration)) {
                        self.decorations.extend(targets.iter().map(|&id| (id, decoration)));
                    }
                }
            }
            (op::CONSTANT, &[_, id, value] | &[_, id, value, 0]) => drop(self.constants.insert(id, value)),
            (op::VARIABLE, &[_, id, STORAGE_CROSS_WORKGROUP, ..]) => {
                let fixed =
                    [DECORATION_CONSTANT, DECORATION_BUILT_IN].iter().any(|&d| self.decorations.contains(&(id, d)));
                self.unit.has_variables |= !fixed;
            }
            (op::FUNCTION, &[_, id, ..]) => self.function = id,
            (op::FUNCTION_PARAMETER, &[ty, id]) => self.parameters.entry(self.function).or_default().push((ty, id)),
            (op::FUNCTION_CALL, &[_, _, callee, ..]) => drop(self.first_callee.entry(self.function).or_insert(callee)),
            (op::EXTENDED_INSTRUCTION, [_, _, _, number, ..]) if IMPRECISE_INSTRUCTIONS.contains(number) => {
                self.unit.imprecise.insert("native_* or half_* functions".into());
            }
            (op::ENQUEUE_KERNEL, _) => self.unit.enqueues_kernels = true,
            (op::TYPE_INT..=op::TYPE_FORWARD_POINTER, [id, rest @ ..]) => {
                let ty = self.declare_type(opcode, *id, rest).filter(is_tractable);
                self.types.extend(ty.map(|ty| (*id, ty)));
            }
            _ => {}
        }
    }

    fn declare_type(&mut self, opcode: u32, id: u32, operands: &[u32]) -> Option<Type> {
        let kind = match (opcode, operands) {
            // Kernels' integers have no sign in SPIR-V. Signed keeps small negative values near zero.
            (op::TYPE_INT, [bits, ..]) => return Scalar::with(*bits as usize / 8, false, *bits == 8).map(Type::Scalar),
            (op::TYPE_FLOAT, [bits]) => return Scalar::with(*bits as usize / 8, true, false).map(Type::Scalar),
            (op::TYPE_VECTOR, [element, lanes]) => {
                return Type::builtin(&format!("{}{lanes}", self.types.get(element)?));
            }
            (op::TYPE_ARRAY, [element, length]) => {
                return Some(Type::Array(
                    Box::new(self.types.get(element)?.clone()),
                    *self.constants.get(length)? as usize,
                ));
            }
            (op::TYPE_STRUCT, members) => return self.record(id, members),
            (op::TYPE_FORWARD_POINTER, _) => return Some(Type::Pointer),
            (op::TYPE_POINTER, &[STORAGE_WORKGROUP, pointee]) => (ParamKind::Local, Some(pointee)),
            (op::TYPE_POINTER, &[STORAGE_FUNCTION, pointee]) => (ParamKind::Value, Some(pointee)),
            (op::TYPE_POINTER, &[_, pointee]) => (ParamKind::Memory, Some(pointee)),
            (op::TYPE_IMAGE, _) => (ParamKind::Image, None),
            (op::TYPE_SAMPLER, _) => (ParamKind::Sampler, None),
            (op::TYPE_QUEUE | op::TYPE_PIPE, _) => (ParamKind::Opaque, None),
            _ => return None,
        };
        self.kinds.insert(id, kind);
        kind.1.map(|_| Type::Pointer)
    }

    fn record(&self, id: u32, members: &[u32]) -> Option<Type> {
        let name = self.names.get(&id).map_or(format!("struct {id}"), |name| name.replacen('.', " ", 1));
        let packed = self.decorations.contains(&(id, DECORATION_PACKED));
        let (mut fields, mut size, mut align) = (Vec::new(), 0usize, 1);
        for (index, member) in (0..).zip(members) {
            let ty = self.types.get(member)?.clone();
            let field_align = if packed { 1 } else { ty.align() };
            let offset = size.next_multiple_of(field_align);
            (size, align) = (offset + ty.size(), align.max(field_align));
            let name = self.member_names.get(&(id, index)).cloned().unwrap_or(format!("field{index}"));
            fields.push(Field { name, offset, ty });
        }
        // A union appears as a struct of one of its members.
        let uncertain = name.starts_with("union");
        fields.retain(|_| !uncertain);
        Some(Type::Struct(Arc::new(Struct { name, size: size.next_multiple_of(align), align, fields, uncertain })))
    }

    fn finish(mut self) -> Unit {
        for (function, kernel) in std::mem::take(&mut self.entry_points) {
            let of =
                |function: Option<&u32>| function.and_then(|id| self.parameters.get(id)).cloned().unwrap_or_default();
            // Some translators make the entry point a wrapper, and keep the names on the function that it calls.
            let wrapped = self.first_callee.get(&function).filter(|callee| self.names.get(callee) == Some(&kernel));
            let (parameters, inner) = (of(Some(&function)), of(wrapped));
            let mut params = Vec::new();
            for (index, (type_id, id)) in parameters.into_iter().enumerate() {
                let (kind, pointee) = self.kinds.get(&type_id).copied().unwrap_or((ParamKind::Value, None));
                let ty = self.types.get(&pointee.unwrap_or(type_id));
                let star = if matches!(kind, ParamKind::Memory | ParamKind::Local) { "*" } else { "" };
                let spelt = self.spellings.get(&kernel).and_then(|spellings| spellings.get(index)).cloned();
                let type_name = spelt.or(ty.map(|ty| format!("{ty}{star}")));
                if let Some((name, ty)) = type_name.as_deref().map(element_name).zip(ty)
                    && name != "void"
                {
                    self.unit.types.insert(name, ty.clone());
                }
                let name = self.names.get(&id).or(inner.get(index).and_then(|(_, id)| self.names.get(id))).cloned();
                params.push(Param { name, type_name, kind });
            }
            self.unit.kernels.insert(kernel, params);
        }
        self.unit
    }
}

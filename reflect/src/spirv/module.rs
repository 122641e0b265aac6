//! Goes through the instructions of a module, and collects its kernels and the types of their parameters.

use crate::spirv::annotations::Annotations;
use crate::spirv::types::TypeTable;
use crate::spirv::words::{
    IMPRECISE_INSTRUCTIONS, Instruction, decoration, op, storage, string, take_instruction, words_after_header,
};
use crate::type_name::element_name;
use crate::unit::Unit;
use crate::variable::Variable;
use clreplay_format::{Param, ParamKind};
use std::collections::HashMap;

/// What a module declares. None if it is malformed.
pub(crate) fn parse(bytes: &[u8]) -> Option<Unit> {
    let words = words_after_header(bytes)?;
    let mut unit = Unit::default();
    let mut module = Module::default();

    let mut rest = &words[..];
    while !rest.is_empty() {
        let instruction = take_instruction(&mut rest)?;
        module.annotations.read(&instruction);
        module.types.read(&instruction, &module.annotations);
        module.read_function_part(&instruction);
        module.note_variable(&instruction, &mut unit);
        note_flags(&instruction, &mut unit);
    }

    for entry_point in &module.entry_points {
        module.add_kernel(entry_point, &mut unit);
    }
    Some(unit)
}

/// Notes an imprecise function or the launch of a kernel.
fn note_flags(instruction: &Instruction, unit: &mut Unit) {
    match (instruction.opcode, instruction.operands) {
        (op::EXTENDED_INSTRUCTION, [_, _, _, number, ..]) if IMPRECISE_INSTRUCTIONS.contains(number) => {
            unit.imprecise.insert("native_* or half_* functions".into());
        }
        (op::ENQUEUE_KERNEL, _) => unit.enqueues_kernels = true,
        _ => {}
    }
}

/// A function that is a kernel.
struct EntryPoint {
    function: u32,
    name: String,
}

/// A parameter of a function.
struct FunctionParam {
    type_id: u32,
    id: u32,
}

/// What the instructions so far have declared. Functions go by their ids.
#[derive(Default)]
struct Module {
    annotations: Annotations,
    types: TypeTable,
    entry_points: Vec<EntryPoint>,
    params: HashMap<u32, Vec<FunctionParam>>,
    /// The first function that each one calls.
    first_callee: HashMap<u32, u32>,
    current_function: u32,
}

impl Module {
    /// Notes what an instruction declares, if that is a variable which a kernel can change.
    fn note_variable(&self, instruction: &Instruction, unit: &mut Unit) {
        let (op::VARIABLE, &[type_id, id, storage::CROSS_WORKGROUP, ..]) = (instruction.opcode, instruction.operands)
        else {
            return;
        };
        let is_decorated = |decoration| self.annotations.is_decorated(id, decoration);
        if is_decorated(decoration::CONSTANT) || is_decorated(decoration::BUILT_IN) {
            return;
        }

        let name = self.annotations.name(id).unwrap_or_default().into();
        let ty = self.types.element_type(type_id).cloned();
        unit.has_variables = true;
        unit.variables.push(Variable { name, unit: 0, ty, can_be_named: false });
    }

    fn read_function_part(&mut self, instruction: &Instruction) {
        match (instruction.opcode, instruction.operands) {
            (op::ENTRY_POINT, &[_, function, ref name @ ..]) => {
                self.entry_points.push(EntryPoint { function, name: string(name) });
            }
            (op::FUNCTION, &[_, id, ..]) => self.current_function = id,
            (op::FUNCTION_PARAMETER, &[type_id, id]) => {
                self.params.entry(self.current_function).or_default().push(FunctionParam { type_id, id });
            }
            (op::FUNCTION_CALL, &[_, _, callee, ..]) => {
                self.first_callee.entry(self.current_function).or_insert(callee);
            }
            _ => {}
        }
    }

    fn add_kernel(&self, kernel: &EntryPoint, unit: &mut Unit) {
        let mut params = Vec::new();
        for (index, param) in self.params_of(kernel.function).iter().enumerate() {
            let type_name = self.type_name(kernel, index, param.type_id);
            if let Some(type_name) = &type_name
                && let Some(ty) = self.types.element_type(param.type_id)
            {
                let element = element_name(type_name);
                if element != "void" {
                    unit.types.insert(element, ty.clone());
                }
            }

            let name = self.annotations.name(param.id).or_else(|| self.wrapped_param_name(kernel, index));
            params.push(Param { name: name.map(String::from), type_name, kind: self.types.param_kind(param.type_id) });
        }
        unit.kernels.insert(kernel.name.clone(), params);
    }

    fn params_of(&self, function: u32) -> &[FunctionParam] {
        self.params.get(&function).map_or(&[], Vec::as_slice)
    }

    /// The type of a kernel's parameter as the source spelt it, or else as the module declares it.
    fn type_name(&self, kernel: &EntryPoint, index: usize, type_id: u32) -> Option<String> {
        if let Some(spelling) = self.annotations.spelling(&kernel.name, index) {
            return Some(spelling.into());
        }

        let element = self.types.element_type(type_id)?;
        match self.types.param_kind(type_id) {
            ParamKind::Memory | ParamKind::Local => Some(format!("{element}*")),
            _ => Some(element.to_string()),
        }
    }

    /// The name of a parameter of the function that a kernel wraps. Some translators make the entry point a wrapper,
    /// and keep the names on the function that it calls.
    fn wrapped_param_name(&self, kernel: &EntryPoint, index: usize) -> Option<&str> {
        let callee = *self.first_callee.get(&kernel.function)?;
        if self.annotations.name(callee)? != kernel.name {
            return None;
        }
        self.annotations.name(self.params_of(callee).get(index)?.id)
    }
}

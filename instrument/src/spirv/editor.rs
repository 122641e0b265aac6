//! A module that is being changed.

use super::unit::{SpirvUnit, ids};
use crate::error::{Error, Result};
use rspirv::binary::Assemble;
use rspirv::dr::{Function, Instruction, Module, Operand};
use rspirv::spirv::{Capability, Decoration, FunctionControl, LinkageType, Op, Word};
use std::collections::{HashMap, HashSet};

/// The instructions that launch a function of the module, which cannot be given another parameter.
const LAUNCHING: [Op; 3] = [Op::EnqueueKernel, Op::GetKernelWorkGroupSize, Op::GetKernelPreferredWorkGroupSizeMultiple];

pub(crate) struct Editor<'a> {
    /// The module as it was.
    pub unit: &'a SpirvUnit,
    module: Module,
    next_id: Word,
    /// The declarations of other units' functions, by their names.
    imports: HashMap<String, Word>,
    declarations: Vec<Function>,
    /// The added parameter of the function at hand.
    parameter: Word,
    /// The new instructions of the block at hand.
    emitted: Vec<Instruction>,
}

impl<'a> Editor<'a> {
    /// Adds a last `uint` parameter to each function that any unit defines, and hands it on in each call.
    pub(crate) fn with_parameter(unit: &'a SpirvUnit, defined: &HashSet<String>) -> Result<Self> {
        if unit.module.all_inst_iter().any(|instruction| LAUNCHING.contains(&instruction.class.opcode)) {
            return Err(Error::Unsupported("SPIR-V that enqueues kernels"));
        }
        let mut editor = Self {
            unit,
            module: unit.module.clone(),
            next_id: unit.module.header.as_ref().map_or(0, |header| header.bound),
            imports: HashMap::new(),
            declarations: Vec::new(),
            parameter: 0,
            emitted: Vec::new(),
        };

        let with_body = unit.module.functions.iter().filter(|function| !function.blocks.is_empty());
        let mut own: HashSet<Word> = with_body.filter_map(Function::def_id).collect();
        own.extend(unit.linked(LinkageType::Import).filter(|(_, name)| defined.contains(*name)).map(|(id, _)| id));

        let mut functions = std::mem::take(&mut editor.module.functions);
        for function in functions.iter_mut().filter(|function| function.def_id().is_some_and(|id| own.contains(&id))) {
            editor.add_parameter(function, &own);
        }
        editor.module.functions = functions;
        Ok(editor)
    }

    fn add_parameter(&mut self, function: &mut Function, own: &HashSet<Word>) {
        let uint = self.uint();
        let parameter = self.id();
        function.parameters.push(Instruction::new(Op::FunctionParameter, Some(uint), Some(parameter), Vec::new()));

        if let Some(definition) = &mut function.def {
            let types = definition
                .result_type
                .into_iter()
                .chain(function.parameters.iter().filter_map(|param| param.result_type));
            definition.operands[1] =
                Operand::IdRef(self.global(Op::TypeFunction, None, types.map(Operand::IdRef).collect()));
        }
        for instruction in function.blocks.iter_mut().flat_map(|block| &mut block.instructions) {
            if instruction.class.opcode == Op::FunctionCall && own.contains(&ids(instruction)[0]) {
                instruction.operands.push(Operand::IdRef(parameter));
            }
        }
    }

    /// Lets `replace` emit something in place of each instruction, and returns the module. The last thing that it emits
    /// with a result becomes the result. If it returns None, the instruction stays, after whatever was emitted.
    pub(crate) fn rewrite(mut self, mut replace: impl FnMut(&mut Self, &Instruction) -> Option<Word>) -> Vec<u8> {
        let mut replaced = HashSet::new();
        let mut functions = std::mem::take(&mut self.module.functions);
        for function in &mut functions {
            self.parameter = function.parameters.last().and_then(|param| param.result_id).unwrap_or_default();
            for block in &mut function.blocks {
                for instruction in std::mem::take(&mut block.instructions) {
                    match replace(&mut self, &instruction) {
                        Some(value) => {
                            self.rename(value, instruction.result_id);
                            replaced.extend(instruction.result_id);
                        }
                        None => self.emitted.push(instruction),
                    }
                }
                block.instructions = std::mem::take(&mut self.emitted);
            }
        }

        // What was said of an operation does not hold for the call in its place.
        self.module.annotations.retain(|annotation| ids(annotation).first().is_none_or(|id| !replaced.contains(id)));
        self.module.functions = [self.declarations, functions].concat();
        if let Some(header) = &mut self.module.header {
            header.bound = self.next_id;
        }
        self.module.assemble().into_iter().flat_map(u32::to_le_bytes).collect()
    }

    fn rename(&mut self, value: Word, new_id: Option<Word>) {
        for instruction in self.emitted.iter_mut().rev() {
            for operand in instruction.operands.iter_mut().filter(|operand| **operand == Operand::IdRef(value)) {
                *operand = Operand::IdRef(new_id.unwrap_or(value));
            }
            if instruction.result_id == Some(value) {
                instruction.result_id = new_id;
                return;
            }
        }
    }

    fn id(&mut self) -> Word {
        self.next_id += 1;
        self.next_id - 1
    }

    /// The id of a type or a constant, which is added if it is new.
    pub(crate) fn global(&mut self, op: Op, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let is_same =
            |known: &&Instruction| known.class.opcode == op && known.result_type == ty && known.operands == operands;
        if let Some(id) = self.module.types_global_values.iter().find(is_same).and_then(|known| known.result_id) {
            return id;
        }
        let id = self.id();
        self.module.types_global_values.push(Instruction::new(op, ty, Some(id), operands));
        id
    }

    pub(crate) fn uint(&mut self) -> Word {
        self.global(Op::TypeInt, None, vec![Operand::LiteralBit32(32), Operand::LiteralBit32(0)])
    }

    /// Emits an instruction that has a result, and returns that.
    pub(crate) fn emit(&mut self, op: Op, ty: Word, operands: Vec<Operand>) -> Word {
        let id = self.id();
        self.emitted.push(Instruction::new(op, Some(ty), Some(id), operands));
        id
    }

    /// Emits an instruction once more, with some of the ids among its operands replaced, by their positions there.
    pub(crate) fn emit_changed(&mut self, original: &Instruction, changes: &[(usize, Word)]) -> Word {
        let id = self.id();
        let mut instruction = Instruction { result_id: original.result_id.map(|_| id), ..original.clone() };
        let mut places: Vec<_> = instruction.operands.iter_mut().filter_map(Operand::id_ref_any_mut).collect();
        for &(position, value) in changes {
            *places[position] = value;
        }
        self.emitted.push(instruction);
        id
    }

    pub(crate) fn emit_store(&mut self, pointer: Word, value: Word) {
        self.emitted.push(Instruction::new(
            Op::Store,
            None,
            None,
            vec![Operand::IdRef(pointer), Operand::IdRef(value)],
        ));
    }

    /// Calls a function of another unit with some values and their types, and then the added parameter.
    pub(crate) fn call(&mut self, name: &str, result_type: Word, args: &[(Word, Word)]) -> Word {
        let uint = self.uint();
        let args = [args, &[(self.parameter, uint)]].concat();
        if !self.imports.contains_key(name) {
            self.declare(name, result_type, args.iter().map(|&(_, ty)| ty).collect());
        }
        let operands = [self.imports[name]].into_iter().chain(args.iter().map(|&(value, _)| value));
        self.emit(Op::FunctionCall, result_type, operands.map(Operand::IdRef).collect())
    }

    fn declare(&mut self, name: &str, result_type: Word, param_types: Vec<Word>) {
        let types = [result_type].into_iter().chain(param_types.iter().copied());
        let ty = self.global(Op::TypeFunction, None, types.map(Operand::IdRef).collect());
        let id = self.id();

        let mut function = Function::new();
        let operands = vec![Operand::FunctionControl(FunctionControl::NONE), Operand::IdRef(ty)];
        function.def = Some(Instruction::new(Op::Function, Some(result_type), Some(id), operands));
        for ty in param_types {
            function.parameters.push(Instruction::new(Op::FunctionParameter, Some(ty), Some(self.id()), Vec::new()));
        }
        function.end = Some(Instruction::new(Op::FunctionEnd, None, None, Vec::new()));
        self.declarations.push(function);
        self.imports.insert(name.into(), id);

        let linkage = vec![
            Operand::IdRef(id),
            Operand::Decoration(Decoration::LinkageAttributes),
            Operand::LiteralString(name.into()),
            Operand::LinkageType(LinkageType::Import),
        ];
        self.module.annotations.push(Instruction::new(Op::Decorate, None, None, linkage));
        let capability = Instruction::new(Op::Capability, None, None, vec![Operand::Capability(Capability::Linkage)]);
        if !self.module.capabilities.contains(&capability) {
            self.module.capabilities.push(capability);
        }
    }
}

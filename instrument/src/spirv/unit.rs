//! One module, with its definitions at hand.

use super::load::load;
use crate::error::Result;
use crate::numeric::Numeric;
use clreplay_compare::Scalar;
use rspirv::dr::{Function, Instruction, Module, Operand};
use rspirv::spirv::{FPFastMathMode, LinkageType, Op, OpenclStd100Op, Word};
use std::collections::{BTreeMap, HashMap, HashSet};

pub(crate) struct SpirvUnit {
    pub module: Module,
    built_ins: Option<Word>,
    definitions: HashMap<Word, Instruction>,
}

/// The ids among an instruction's operands.
pub(crate) fn ids(instruction: &Instruction) -> Vec<Word> {
    instruction.operands.iter().filter_map(Operand::id_ref_any).collect()
}

impl SpirvUnit {
    pub(crate) fn load(bytes: &[u8]) -> Result<Self> {
        let (module, built_ins) = load(bytes)?;
        let defining =
            module.all_inst_iter().filter_map(|instruction| Some((instruction.result_id?, instruction.clone())));
        Ok(Self { definitions: defining.collect(), module, built_ins })
    }

    pub(crate) fn definition(&self, id: Word) -> Option<&Instruction> {
        self.definitions.get(&id)
    }

    /// The instruction that declares the type of a value.
    pub(crate) fn type_of(&self, value: Word) -> Option<&Instruction> {
        self.definition(self.definition(value)?.result_type?)
    }

    /// The type of a value, if it is a number or a vector. Integers have no sign in SPIR-V.
    pub(crate) fn numeric(&self, value: Word) -> Option<Numeric> {
        self.numeric_type(self.type_of(value)?)
    }

    pub(crate) fn float(&self, value: Word) -> Option<Numeric> {
        self.numeric(value).filter(|numeric| numeric.scalar.is_float())
    }

    fn numeric_type(&self, ty: &Instruction) -> Option<Numeric> {
        match (ty.class.opcode, &ty.operands[..]) {
            (Op::TypeFloat, [Operand::LiteralBit32(bits)]) => {
                Scalar::with(*bits as usize / 8, true, false).map(Numeric::scalar)
            }
            (Op::TypeInt, [Operand::LiteralBit32(bits), _]) => {
                Scalar::with(*bits as usize / 8, false, true).map(Numeric::scalar)
            }
            (Op::TypeVector, [Operand::IdRef(lane), Operand::LiteralBit32(lanes)]) => {
                Some(Numeric { lanes: *lanes as usize, ..self.numeric_type(self.definition(*lane)?)? })
            }
            _ => None,
        }
    }

    /// The name of the built-in function that an instruction calls, and its arguments.
    pub(crate) fn built_in(&self, instruction: &Instruction) -> Option<(String, Vec<Word>)> {
        let [Operand::IdRef(set), Operand::LiteralExtInstInteger(number), ..] = instruction.operands[..] else {
            return None;
        };
        let function = OpenclStd100Op::from_u32(number).filter(|_| Some(set) == self.built_ins)?;
        Some((format!("{function:?}"), ids(instruction)[1..].into()))
    }

    pub(crate) fn entry_point(&self, kernel: &str) -> Option<&Function> {
        let id = self.module.entry_points.iter().find_map(|entry| match &entry.operands[..] {
            [_, Operand::IdRef(id), Operand::LiteralString(name), ..] if name == kernel => Some(*id),
            _ => None,
        })?;
        self.function(id)
    }

    fn function(&self, id: Word) -> Option<&Function> {
        self.module.functions.iter().find(|function| function.def_id() == Some(id))
    }

    /// The ids and the names that it has for a linker.
    pub(crate) fn linked(&self, wanted: LinkageType) -> impl Iterator<Item = (Word, &str)> {
        self.module.annotations.iter().filter_map(move |annotation| match &annotation.operands[..] {
            [Operand::IdRef(id), _, Operand::LiteralString(name), Operand::LinkageType(linkage)]
                if *linkage == wanted =>
            {
                Some((*id, name.as_str()))
            }
            _ => None,
        })
    }

    pub(crate) fn imports(&self) -> impl Iterator<Item = &str> {
        self.linked(LinkageType::Import).map(|(_, name)| name)
    }

    pub(crate) fn exports(&self) -> impl Iterator<Item = &str> {
        self.linked(LinkageType::Export).map(|(_, name)| name)
    }

    /// Whether it was compiled with fast-math options.
    pub(crate) fn has_fast_math(&self) -> bool {
        let mut operands = self.module.annotations.iter().flat_map(|annotation| &annotation.operands);
        let liberties = FPFastMathMode::FAST | FPFastMathMode::ALLOW_RECIP;
        operands.any(|operand| matches!(operand, Operand::FPFastMathMode(mode) if mode.intersects(liberties)))
    }

    fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.module.functions.iter().flat_map(Function::all_inst_iter)
    }

    /// The values that may flow from a parameter: through casts, offsets, choices, variables and calls.
    pub(crate) fn derived_from(&self, param: Word) -> HashSet<Word> {
        let mut derived = HashSet::from([param]);
        loop {
            let count = derived.len();
            for instruction in self.instructions() {
                derived.extend(self.flows(instruction, &derived));
            }
            if derived.len() == count {
                return derived;
            }
        }
    }

    fn flows(&self, instruction: &Instruction, derived: &HashSet<Word>) -> Vec<Word> {
        let operands = ids(instruction);
        match (instruction.class.opcode, &operands[..]) {
            (Op::Store, [variable, value]) if derived.contains(value) => vec![*variable],
            (Op::FunctionCall, [callee, args @ ..]) => {
                let params = self.function(*callee).into_iter().flat_map(|function| &function.parameters);
                params
                    .zip(args)
                    .filter(|(_, arg)| derived.contains(arg))
                    .filter_map(|(param, _)| param.result_id)
                    .collect()
            }
            _ if operands.iter().any(|operand| derived.contains(operand)) => {
                instruction.result_id.into_iter().filter(|&result| self.numeric(result).is_none()).collect()
            }
            _ => Vec::new(),
        }
    }

    /// By the index of a kernel's parameter: the kind of number that is stored through it, if there is just one.
    pub(crate) fn stored_scalars(&self, kernel: &str) -> BTreeMap<usize, Scalar> {
        let stores: Vec<_> = self.instructions().filter_map(|instruction| self.store(instruction)).collect();
        let params = self.entry_point(kernel).into_iter().flat_map(|function| &function.parameters);

        let mut stored = BTreeMap::new();
        for (index, param) in params.filter_map(|param| param.result_id).enumerate() {
            let derived = self.derived_from(param);
            let mut scalars = stores.iter().filter(|(pointer, _)| derived.contains(pointer)).map(|&(_, scalar)| scalar);
            if let Some(first) = scalars.next()
                && scalars.all(|other| other == first)
            {
                stored.insert(index, first);
            }
        }
        stored
    }

    /// The pointer that an instruction stores numbers through, and their kind.
    fn store(&self, instruction: &Instruction) -> Option<(Word, Scalar)> {
        if let Some((name, args)) = self.built_in(instruction).filter(|(name, _)| name.starts_with("vstore")) {
            let scalar = if name.contains("_half") { Scalar::F16 } else { self.numeric(*args.first()?)?.scalar };
            return Some((*args.get(2)?, scalar));
        }
        match (instruction.class.opcode, &ids(instruction)[..]) {
            (Op::Store, &[pointer, value]) => Some((pointer, self.numeric(value)?.scalar)),
            _ => None,
        }
    }
}

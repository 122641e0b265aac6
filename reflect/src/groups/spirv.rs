//! Finds what the functions of a SPIR-V module have to do with groups.

use super::graph::{Graph, GroupUse, Item};
use crate::spirv::words::{Instruction, decoration, op, storage, string, take_instruction, words_after_header};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

/// `GlobalInvocationId`, `WorkDim`, `GlobalSize`, `GlobalOffset` and `GlobalLinearId`.
const GLOBAL_BUILT_INS: [u32; 5] = [28, 30, 31, 33, 34];
const IMPORT: u32 = 1;

/// Whether an execution mode is a hint, or is about arithmetic.
fn is_harmless_mode(mode: u32) -> bool {
    matches!(mode, 18 | 30 | 31 | 39 | 4459..=4463)
}

/// Whether an instruction is known to mean the same in groups of any size. That leaves out `OpControlBarrier`, and
/// the instructions for groups, pipes, device queues and assembly.
fn is_harmless_instruction(opcode: u32) -> bool {
    matches!(opcode, 0..=223 | 225..=257 | 317..=319 | 400..=403 | 5614 | 5615 | 5630 | 5631 | 6035)
}

/// The operands that may be ids. A literal among them only errs on the safe side.
fn ids<'a>(instruction: &Instruction<'a>) -> impl Iterator<Item = &'a u32> {
    let literals = match instruction.opcode {
        op::LINE | op::SELECTION_MERGE | op::LOOP_MERGE => 0..usize::MAX,
        op::SWITCH | op::LIFETIME_START | op::LIFETIME_STOP | op::BRANCH_CONDITIONAL => 1..usize::MAX,
        op::STORE | op::COPY_MEMORY => 2..usize::MAX,
        op::LOAD | op::COPY_MEMORY_SIZED | op::COMPOSITE_EXTRACT => 3..usize::MAX,
        op::VECTOR_SHUFFLE | op::COMPOSITE_INSERT => 4..usize::MAX,
        op::FUNCTION | op::VARIABLE | op::SPEC_CONSTANT_OP => 2..3,
        op::EXTENDED_INSTRUCTION => 3..4,
        _ => 0..0,
    };
    instruction.operands.iter().enumerate().filter(move |(at, _)| !literals.contains(at)).map(|(_, id)| id)
}

/// Adds the functions of a module, which is the unit of this index. None if it is malformed.
pub(super) fn add(bytes: &[u8], unit: usize, graph: &mut Graph) -> Option<()> {
    let words = words_after_header(bytes)?;
    let mut module = Module { unit, ..Module::default() };

    let mut rest = &words[..];
    while !rest.is_empty() {
        let instruction = take_instruction(&mut rest)?;
        if let (op::FUNCTION, &[_, id, ..]) = (instruction.opcode, instruction.operands) {
            module.add_function(id, &mut rest, graph)?;
        } else {
            module.read_declaration(&instruction);
        }
    }
    Some(())
}

/// What the instructions in front of the functions say, by id.
#[derive(Default)]
struct Module {
    unit: usize,
    /// The types, variables, constants and kernels that have to do with groups.
    uses: HashMap<u32, GroupUse>,
    global_built_ins: HashSet<u32>,
    imports: HashMap<u32, String>,
    /// The names by which the host and other units know a function.
    exports: HashMap<u32, Vec<Rc<str>>>,
}

impl Module {
    fn read_declaration(&mut self, instruction: &Instruction) {
        match (instruction.opcode, instruction.operands) {
            (op::ENTRY_POINT, [_, id, name @ ..]) => self.exports.entry(*id).or_default().push(string(name).into()),
            (op::DECORATE, [id, decoration::LINKAGE, name @ .., IMPORT]) => {
                self.imports.insert(*id, string(name));
            }
            (op::DECORATE, [id, decoration::LINKAGE, name @ .., _]) => {
                self.exports.entry(*id).or_default().push(string(name).into());
            }
            (op::DECORATE, [id, decoration::BUILT_IN, which]) if GLOBAL_BUILT_INS.contains(which) => {
                self.global_built_ins.insert(*id);
            }
            _ => {
                if let Some((id, found)) = self.use_in_declaration(instruction) {
                    self.uses.entry(id).or_insert(found);
                }
            }
        }
    }

    fn use_in_declaration(&self, instruction: &Instruction) -> Option<(u32, GroupUse)> {
        let uses = |id: u32, what: &str| Some((id, GroupUse::Uses(what.into())));
        match (instruction.opcode, instruction.operands) {
            (op::EXTENDED_IMPORT, [id, name @ ..]) => {
                let name = string(name);
                if name == "OpenCL.std" || name.contains("DebugInfo") || name == "SPIRV.debug" {
                    return None;
                }
                Some((*id, GroupUse::Unknown(name)))
            }
            (op::EXECUTION_MODE | op::EXECUTION_MODE_ID, &[id, mode, ..]) if !is_harmless_mode(mode) => {
                uses(id, "an execution mode such as a required size")
            }
            (op::DECORATE, &[id, decoration::BUILT_IN, _]) => uses(id, "an id or a size of its group"),
            (op::TYPE_POINTER, &[id, storage::WORKGROUP, _]) => uses(id, "local memory"),
            (op::VARIABLE, &[_, id, ..]) if self.global_built_ins.contains(&id) => None,
            (op::VARIABLE, &[_, id, ..]) if self.imports.contains_key(&id) => {
                Some((id, GroupUse::Unknown(self.imports[&id].clone())))
            }
            (op::VARIABLE, &[_, id, storage::INPUT, ..]) => uses(id, "a built-in variable"),
            (
                op::VARIABLE | op::CONSTANT_COMPOSITE | op::SPEC_CONSTANT_COMPOSITE | op::SPEC_CONSTANT_OP,
                &[_, id, ..],
            ) => Some((id, self.use_in_operands(instruction)?)),
            _ => None,
        }
    }

    fn use_in_operands(&self, instruction: &Instruction) -> Option<GroupUse> {
        ids(instruction).find_map(|id| self.uses.get(id)).cloned()
    }

    /// Takes the rest of a function off the words.
    fn add_function(&self, id: u32, rest: &mut &[u32], graph: &mut Graph) -> Option<()> {
        let mut item = Item { is_function: true, own_use: self.uses.get(&id).cloned(), ..Item::default() };
        let mut has_body = false;
        loop {
            let instruction = take_instruction(rest)?;
            match (instruction.opcode, instruction.operands) {
                (op::FUNCTION_END, _) => break,
                (op::LABEL, _) => has_body = true,
                (op::FUNCTION_CALL, &[_, _, callee, ..]) => item.calls.push(self.name_of(callee)),
                _ => {}
            }
            item.own_use = item.own_use.or_else(|| self.use_in_instruction(&instruction));
        }

        if has_body {
            let mut names = self.exports.get(&id).cloned().unwrap_or_default();
            names.push(self.name_of(id));
            graph.add(names, item);
        }
        Some(())
    }

    fn use_in_instruction(&self, instruction: &Instruction) -> Option<GroupUse> {
        match instruction.opcode {
            op::CONTROL_BARRIER => Some(GroupUse::Uses("a barrier".into())),
            opcode if is_harmless_instruction(opcode) => self.use_in_operands(instruction),
            opcode => Some(GroupUse::Uses(format!("SPIR-V's instruction {opcode}"))),
        }
    }

    /// The name of an import, or else one that no other unit has.
    fn name_of(&self, function: u32) -> Rc<str> {
        match self.imports.get(&function) {
            Some(name) => name.as_str().into(),
            None => format!("%{function} of unit {}", self.unit).into(),
        }
    }
}

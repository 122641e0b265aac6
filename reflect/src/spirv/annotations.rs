//! The names and decorations that a module gives to its ids.

use crate::spirv::words::{Instruction, decoration, op, string};
use std::collections::{HashMap, HashSet};

/// What the debug and annotation instructions of a module have said so far.
#[derive(Default)]
pub(crate) struct Annotations {
    names: HashMap<u32, String>,
    /// The names of fields, by the struct's id and the field's index.
    member_names: HashMap<(u32, u32), String>,
    /// The source's spelling of each kernel's parameter types, where the translator kept it.
    spellings: HashMap<String, Vec<String>>,
    /// Each id, with each of its decorations.
    decorations: HashSet<(u32, u32)>,
}

impl Annotations {
    /// Notes what an instruction says, if it is one of these.
    pub(crate) fn read(&mut self, instruction: &Instruction) {
        match (instruction.opcode, instruction.operands) {
            (op::NAME, [id, name @ ..]) => {
                self.names.insert(*id, string(name));
            }
            (op::MEMBER_NAME, [id, index, name @ ..]) => {
                self.member_names.insert((*id, *index), string(name));
            }
            (op::STRING, [_, text @ ..]) => self.note_spellings(&string(text)),
            (op::DECORATE, &[id, decoration, ..]) => {
                self.decorations.insert((id, decoration));
            }
            (op::GROUP_DECORATE, [group, targets @ ..]) => self.decorate_like_group(*group, targets),
            _ => {}
        }
    }

    /// Notes a string of the form `kernel_arg_type.KERNEL.TYPE,TYPE,`.
    fn note_spellings(&mut self, text: &str) {
        if let Some(rest) = text.strip_prefix("kernel_arg_type.")
            && let Some((kernel, types)) = rest.split_once('.')
        {
            self.spellings.insert(kernel.into(), types.split_terminator(',').map(String::from).collect());
        }
    }

    fn decorate_like_group(&mut self, group: u32, targets: &[u32]) {
        for decoration in [decoration::PACKED, decoration::CONSTANT] {
            if self.is_decorated(group, decoration) {
                self.decorations.extend(targets.iter().map(|&id| (id, decoration)));
            }
        }
    }

    pub(crate) fn name(&self, id: u32) -> Option<&str> {
        self.names.get(&id).map(String::as_str)
    }

    pub(crate) fn member_name(&self, id: u32, index: u32) -> Option<&str> {
        self.member_names.get(&(id, index)).map(String::as_str)
    }

    /// The type of a kernel's parameter, as the source spelt it.
    pub(crate) fn spelling(&self, kernel: &str, index: usize) -> Option<&str> {
        self.spellings.get(kernel)?.get(index).map(String::as_str)
    }

    pub(crate) fn is_decorated(&self, id: u32, decoration: u32) -> bool {
        self.decorations.contains(&(id, decoration))
    }
}

//! Reads a module, without its debugging information.

use crate::error::{Error, Result};
use rspirv::binary::{Consumer, ParseAction, parse_bytes};
use rspirv::dr::{Instruction, Loader, Module, ModuleHeader, Operand};
use rspirv::spirv::{Op, Word};

/// Returns the module, and the id under which it knows OpenCL's built-in functions.
pub(super) fn load(bytes: &[u8]) -> Result<(Module, Option<Word>)> {
    let mut reader = Reader { loader: Loader::new(), built_ins: None };
    parse_bytes(bytes, &mut reader).map_err(|error| Error::BadSpirv(error.to_string()))?;
    Ok((reader.loader.module(), reader.built_ins))
}

struct Reader {
    loader: Loader,
    built_ins: Option<Word>,
}

impl Consumer for Reader {
    fn initialize(&mut self) -> ParseAction {
        self.loader.initialize()
    }

    fn finalize(&mut self) -> ParseAction {
        self.loader.finalize()
    }

    fn consume_header(&mut self, header: ModuleHeader) -> ParseAction {
        self.loader.consume_header(header)
    }

    fn consume_instruction(&mut self, instruction: Instruction) -> ParseAction {
        let is_kept = match (instruction.class.opcode, instruction.operands.first()) {
            (Op::ExtInstImport, Some(Operand::LiteralString(name))) if name == "OpenCL.std" => {
                self.built_ins = instruction.result_id;
                true
            }
            (Op::ExtInst, Some(Operand::IdRef(set))) => Some(*set) == self.built_ins,
            // These list the types of a kernel's parameters, and would lack any new one.
            (Op::String, Some(Operand::LiteralString(text))) => !text.starts_with("kernel_arg_type"),
            (Op::ExtInstImport | Op::Line | Op::NoLine, _) => false,
            _ => true,
        };
        if is_kept { self.loader.consume_instruction(instruction) } else { ParseAction::Continue }
    }
}

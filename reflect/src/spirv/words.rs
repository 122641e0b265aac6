//! The binary form of SPIR-V, and the numbers that its specification assigns.

use std::ops::RangeInclusive;

const MAGIC: u32 = 0x0723_0203;
const HEADER_WORDS: usize = 5;

/// Opcodes.
pub(crate) mod op {
    pub const NAME: u32 = 5;
    pub const MEMBER_NAME: u32 = 6;
    pub const STRING: u32 = 7;
    pub const LINE: u32 = 8;
    pub const EXTENDED_IMPORT: u32 = 11;
    pub const EXTENDED_INSTRUCTION: u32 = 12;
    pub const ENTRY_POINT: u32 = 15;
    pub const EXECUTION_MODE: u32 = 16;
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
    pub const CONSTANT_COMPOSITE: u32 = 44;
    pub const SPEC_CONSTANT_COMPOSITE: u32 = 51;
    pub const SPEC_CONSTANT_OP: u32 = 52;
    pub const FUNCTION: u32 = 54;
    pub const FUNCTION_PARAMETER: u32 = 55;
    pub const FUNCTION_END: u32 = 56;
    pub const FUNCTION_CALL: u32 = 57;
    pub const VARIABLE: u32 = 59;
    pub const LOAD: u32 = 61;
    pub const STORE: u32 = 62;
    pub const COPY_MEMORY: u32 = 63;
    pub const COPY_MEMORY_SIZED: u32 = 64;
    pub const DECORATE: u32 = 71;
    pub const GROUP_DECORATE: u32 = 74;
    pub const VECTOR_SHUFFLE: u32 = 79;
    pub const COMPOSITE_EXTRACT: u32 = 81;
    pub const COMPOSITE_INSERT: u32 = 82;
    pub const CONTROL_BARRIER: u32 = 224;
    pub const LOOP_MERGE: u32 = 246;
    pub const SELECTION_MERGE: u32 = 247;
    pub const LABEL: u32 = 248;
    pub const BRANCH_CONDITIONAL: u32 = 250;
    pub const SWITCH: u32 = 251;
    pub const LIFETIME_START: u32 = 256;
    pub const LIFETIME_STOP: u32 = 257;
    pub const ENQUEUE_KERNEL: u32 = 292;
    pub const EXECUTION_MODE_ID: u32 = 331;
}

/// Storage classes.
pub(crate) mod storage {
    pub const INPUT: u32 = 1;
    pub const WORKGROUP: u32 = 4;
    pub const CROSS_WORKGROUP: u32 = 5;
    pub const FUNCTION: u32 = 7;
}

/// Decorations.
pub(crate) mod decoration {
    pub const PACKED: u32 = 10;
    pub const BUILT_IN: u32 = 11;
    pub const CONSTANT: u32 = 22;
    pub const LINKAGE: u32 = 41;
}

/// The `half_*` and `native_*` instructions of `OpenCL.std`.
pub(crate) const IMPRECISE_INSTRUCTIONS: RangeInclusive<u32> = 67..=94;

/// One instruction of a module.
pub(crate) struct Instruction<'a> {
    pub opcode: u32,
    pub operands: &'a [u32],
}

/// The words that follow the header of a module in either byte order. None if the bytes are no module.
pub(crate) fn words_after_header(bytes: &[u8]) -> Option<Vec<u32>> {
    let (words, _) = bytes.as_chunks::<4>();
    let (header, rest) = words.split_at_checked(HEADER_WORDS)?;
    if header[0] == MAGIC.to_le_bytes() {
        Some(rest.iter().copied().map(u32::from_le_bytes).collect())
    } else if header[0] == MAGIC.to_be_bytes() {
        Some(rest.iter().copied().map(u32::from_be_bytes).collect())
    } else {
        None
    }
}

/// Takes the next instruction off the words. None if its length is zero, or reaches past the end.
pub(crate) fn take_instruction<'a>(words: &mut &'a [u32]) -> Option<Instruction<'a>> {
    let first = *words.first()?;
    let length = (first >> 16) as usize;
    let operands = words.split_off(..length)?.get(1..)?;
    Some(Instruction { opcode: first & 0xffff, operands })
}

/// The string that an operand holds.
pub(crate) fn string(words: &[u32]) -> String {
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
    String::from_utf8_lossy(&bytes).into_owned()
}

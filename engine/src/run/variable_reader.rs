//! A dispatch that copies a program's variables out, once the launches that set them have run.

use crate::types::probe::{append_code, single_item_launch};
use clreplay_format::Capture;
use clreplay_reflect::Variable;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::Range;

const KERNEL: &str = "clreplay_read_variables";
/// Each variable's bytes follow its size as the compiler has it, in a `ulong`.
const HEADER: usize = size_of::<u64>();

/// A variable, and the room that it gets in the reader's one buffer.
pub(crate) struct Slot<'a> {
    pub variable: &'a Variable,
    pub range: Range<usize>,
}

impl Slot<'_> {
    /// Whether the variable filled its room exactly.
    pub(crate) fn fits(&self, buffer: &[u8]) -> bool {
        buffer[self.range.start - HEADER..self.range.start] == (self.range.len() as u64).to_le_bytes()
    }
}

/// Places variables of these sizes one after another.
pub(crate) fn slots<'a>(variables: impl Iterator<Item = (&'a Variable, usize)>) -> Vec<Slot<'a>> {
    let mut slots = Vec::new();
    let mut end = 0usize;
    for (variable, size) in variables {
        let start = end.next_multiple_of(HEADER) + HEADER;
        end = start + size;
        slots.push(Slot { variable, range: start..end });
    }
    slots
}

/// The dispatch that reads the variables after the capture's earlier launches, and after its own if `with_launch`.
pub(crate) fn reader(capture: &Capture, slots: &[Slot], with_launch: bool) -> Capture {
    let mut reading = capture.clone();
    let dispatch = &mut reading.dispatch;
    let size = slots.last().map_or(HEADER, |slot| slot.range.end);
    let launch = std::mem::replace(&mut dispatch.launch, single_item_launch(KERNEL, size));
    if with_launch {
        dispatch.earlier.push(launch);
    }
    dispatch.alternatives.clear();
    dispatch.unwritten = None;
    dispatch.program_variables = true;

    for (unit, code) in code_by_unit(slots) {
        append_code(&mut dispatch.program, unit, &code);
    }
    Capture { edited: Vec::new(), intel_layout: false, ..reading }
}

/// A function in each unit, since only that can name its `static` variables, and the kernel in the first.
fn code_by_unit(slots: &[Slot]) -> BTreeMap<usize, String> {
    let mut bodies = BTreeMap::<usize, String>::new();
    for Slot { variable, range } in slots {
        let Variable { name, unit, .. } = variable;
        let _ = write!(
            bodies.entry(*unit).or_default(),
            "*(__global ulong *)(clreplay_out + {header}) = sizeof({name});\n\
             for (ulong clreplay_i = 0; clreplay_i < sizeof({name}) && clreplay_i < {size}; clreplay_i++)\n\
             clreplay_out[{start} + clreplay_i] = ((__global volatile uchar *)&{name})[clreplay_i];\n",
            header = range.start - HEADER,
            start = range.start,
            size = range.len(),
        );
    }

    let mut declarations = String::new();
    let mut calls = String::new();
    let mut code = BTreeMap::new();
    for (unit, body) in bodies {
        let signature = format!("void clreplay_read_unit_{unit}(__global uchar *clreplay_out)");
        declarations += &format!("{signature};\n");
        calls += &format!("clreplay_read_unit_{unit}(clreplay_out);\n");
        code.insert(unit, format!("\n\n{signature};\n{signature} {{\n{body}}}\n"));
    }
    if let Some(first) = code.values_mut().next() {
        *first += &format!("{declarations}__kernel void {KERNEL}(__global uchar *clreplay_out) {{\n{calls}}}\n");
    }
    code
}

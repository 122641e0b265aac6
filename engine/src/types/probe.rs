//! Asks a device's own compiler for the layout of a type.

use crate::basics::error::Result;
use clreplay_compare::Type;
use clreplay_format::{
    Allocation, AllocationKind, Arg, Binding, Capture, Code, Data, Dispatch, Launch, Origin, Program, ProgramFile,
    View, WorkSizes,
};
use clreplay_reflect::probe::{self, Probe};
use clreplay_replay::{Options, Replayer};
use std::path::Path;
use std::sync::Arc;

/// Runs a probe behind one unit of the program. If it does not build or run, the type stays unknown, which makes the
/// comparison exact.
pub(super) fn ask_device(replayer: &Replayer, dispatch: &Dispatch, unit: usize, probe: &Probe) -> Option<Type> {
    let mut program = dispatch.program.clone();
    append_code(&mut program, unit, &probe.source);
    let bytes = run_probe(replayer, program, probe::KERNEL, probe.answers * size_of::<u64>()).ok()?;

    let (words, _) = bytes.as_chunks();
    let answers: Vec<_> = words.iter().copied().map(u64::from_le_bytes).collect();
    probe.interpret(&answers)
}

/// Runs one work-item of a kernel on a buffer of zeros, and returns that buffer.
pub(crate) fn run_probe(replayer: &Replayer, program: Program, kernel: &str, size: usize) -> Result<Vec<u8>> {
    let device = replayer.device().record.clone();
    let probing = Dispatch::new(Origin::default(), device, program, single_item_launch(kernel, size));

    let mut replay = replayer.prepare(Capture::new(Path::new(""), probing), Options::default())?;
    replay.run()?;
    Ok(replay.memory(0).into())
}

/// Adds code to the end of a unit, if that has a source.
pub(crate) fn append_code(program: &mut Program, unit: usize, code: &str) {
    if let Code::Source(source) = &mut program.units_mut()[unit].code {
        source.file = ProgramFile::new(&source.file.path, [&*source.file.text(), code.as_bytes()].concat());
    }
}

/// One work-item, and a buffer of zeros for its answers.
pub(crate) fn single_item_launch(kernel: &str, size: usize) -> Launch {
    let zeros = Data::Bytes(Arc::new(vec![0; size]));
    let size = size as u64;
    Launch {
        kernel: kernel.into(),
        work: WorkSizes { global: vec![1], local: Some(vec![1]), offset: None },
        args: vec![Arg::new(Binding::Buffer(View { allocation: 0, offset: 0, size }))],
        allocations: vec![Allocation::new(AllocationKind::Buffer, size, zeros)],
    }
}

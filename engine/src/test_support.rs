//! Dispatches in memory, for tests that need no driver.

use clreplay_format::{
    Allocation, AllocationKind, Arg, Binding, Capture, Code, Data, DeviceRecord, Dispatch, Launch, Origin, Program,
    Source, View, WorkSizes,
};
use std::path::Path;
use std::sync::Arc;

/// A buffer argument: its declared type, its name, and its bytes after the kernel. It holds zeros before.
pub(crate) type Buffer<'a> = (&'a str, &'a str, Vec<u8>);

pub(crate) fn capture(folder: &Path, kernel: &str, buffers: Vec<Buffer>) -> Capture {
    let work = WorkSizes { global: vec![1], local: None, offset: None };
    let mut launch = Launch { kernel: kernel.into(), work, args: Vec::new(), allocations: Vec::new() };
    for (type_name, name, after) in buffers {
        let view = View { allocation: launch.allocations.len(), offset: 0, size: after.len() as u64 };
        let arg = Arg::new(Binding::Buffer(view));
        launch.args.push(Arg { name: Some(name.into()), type_name: Some(type_name.into()), ..arg });

        let allocation =
            Allocation::new(AllocationKind::Buffer, view.size, Data::Bytes(Arc::new(vec![0; after.len()])));
        launch.allocations.push(Allocation { after: Some(Data::Bytes(Arc::new(after))), ..allocation });
    }

    let program = Program { options: String::new(), code: Code::Source(Source::new(Vec::new())) };
    let mut dispatch = Dispatch::new(Origin::default(), DeviceRecord::default(), program, launch);
    dispatch.outputs_recorded = true;
    Capture::new(folder, dispatch)
}

pub(crate) fn floats(numbers: &[f32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

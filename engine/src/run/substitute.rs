//! Another run's program, and perhaps its work sizes, in place of the captured ones.

use crate::basics::error::{Error, Result};
use crate::suite::packed::{PackedCapture, without_data};
use clreplay_format::{Binding, Dispatch, Launch};
use serde::{Deserialize, Serialize};

/// What a [`Variant`](crate::Variant) takes from another dispatch of the same kernel.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Substitute {
    other: Box<PackedCapture>,
    takes_work_sizes: bool,
}

impl Substitute {
    /// The program of a dispatch, with its build options.
    pub fn program_of(other: &Dispatch) -> Result<Self> {
        Ok(Self { other: Box::new(PackedCapture::new(without_data(other))?), takes_work_sizes: false })
    }

    /// Its work sizes too, and the sizes of its local memory, which go with them.
    pub fn with_work_sizes(self) -> Self {
        Self { takes_work_sizes: true, ..self }
    }

    pub(crate) fn put_into(&self, dispatch: &mut Dispatch) -> Result<()> {
        let other = self.other.clone().unpack().dispatch;
        if let Some(cause) = other.unsupported.first() {
            return Err(Error::NotCapturedInFull { path: "today's dispatch".into(), cause: cause.clone() });
        }

        // The answers are about one compiler, and the dispatch keeps its device.
        if other.device == dispatch.device {
            dispatch.compiler = other.compiler;
        }
        dispatch.program = other.program;
        dispatch.alternatives = other.alternatives;
        dispatch.program_variables |= other.program_variables;
        if self.takes_work_sizes {
            take_work_sizes(&mut dispatch.launch, other.launch);
        }
        Ok(())
    }
}

fn take_work_sizes(launch: &mut Launch, other: Launch) {
    launch.work = other.work;
    let ours = launch.args.iter_mut().map(|arg| &mut arg.binding).filter(|binding| is_local(binding));
    let theirs = other.args.into_iter().map(|arg| arg.binding).filter(is_local);
    for (ours, theirs) in ours.zip(theirs) {
        *ours = theirs;
    }
}

fn is_local(binding: &Binding) -> bool {
    matches!(binding, Binding::Local(_))
}

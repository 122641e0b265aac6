//! Makes a replay's outputs, and the source that made them, a capture's new baseline.

use super::subject::{self, Subject};
use crate::exit::{Result, bad_input};
use crate::report::{DispatchResult, Verdict};
use crate::worker::{Job, Workshop};
use clreplay_format::{Data, replace_capture};
use clreplay_replay::Options;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Accept(pub Subject);

impl Job for Accept {
    /// Its verdict is `Identical` if there was nothing to change.
    type Output = DispatchResult;

    fn run(self, workshop: &mut Workshop) -> Result<DispatchResult> {
        let (Self(subject), mut result) = (self, DispatchResult::default());
        let old = subject.open()?;
        if old.intel_layout {
            let folder = old.folder.display();
            return Err(bad_input(format_args!(
                "{folder}: is in Intel's layout, which is never written to\nconvert it first: clreplay import"
            )));
        }
        let engine = workshop.engine(subject.device.as_deref(), &old.dispatch.device)?;
        engine.reader().verify_all(&old)?;
        let tools = (&*engine, &mut workshop.judge);
        let mut replay = subject::prepare(tools, &old, &subject.rules.source, Options::default(), &mut result, |_| ())?;
        let allocations = 0..old.dispatch.launch.allocations.len();
        replay.run()?;
        let first: Vec<_> = allocations.clone().map(|index| replay.chunk_hashes(index).to_vec()).collect();
        replay.run()?;
        if allocations.clone().any(|index| first[index] != replay.chunk_hashes(index)) {
            result
                .warnings
                .push("two runs gave different bytes, so this baseline needs a tolerance or --unordered".into());
        }
        let mut new = replay.capture().dispatch.clone();
        new.launch
            .args
            .iter_mut()
            .zip(replay.params())
            .for_each(|(arg, param)| param.iter().for_each(|param| arg.describe(param)));
        new.device = engine.device().record.clone();
        let same_setting = new.program.identity() == old.dispatch.program.identity()
            && old.edited.is_empty()
            && new.device == old.dispatch.device;
        if same_setting && replay.differing_allocations().is_ok_and(|differing| differing.is_empty()) {
            return Ok(DispatchResult { verdict: Verdict::Identical, ..result });
        }
        (new.outputs_recorded, new.origin.accepted) = (true, true);
        Workshop::uninterrupted(|| {
            replace_capture(&old, |writer| -> Result<_> {
                for index in allocations {
                    new.launch.allocations[index].after = Some(Data::Chunks(writer.store(replay.memory(index))?));
                }
                Ok(new)
            })
        })?;
        Ok(DispatchResult { verdict: Verdict::Different, ..result })
    }
}

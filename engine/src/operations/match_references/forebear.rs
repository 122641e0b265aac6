//! The captured program, on the inputs that another program has been replayed on.

use crate::basics::error::Result;
use crate::rules::bookmark::Bookmark;
use crate::run::original::as_captured;
use clreplay_format::{Capture, Dispatch, Reader};

/// None if the dispatch still has the captured program, or that is not known.
pub(super) fn with_captured_program(bookmark: &Bookmark, own: &Capture, reader: &Reader) -> Result<Option<Capture>> {
    let Some(forebear) = bookmark.forebear() else { return Ok(None) };
    let Some(captured) = as_captured(&forebear.entry()?.open()?, reader)? else { return Ok(None) };
    let Dispatch { program, alternatives, compiler, launch: captured, .. } = captured.dispatch;
    if program.identity() == own.dispatch.program.identity() {
        return Ok(None);
    }

    let mut dispatch = Dispatch { program, alternatives, compiler, original: None, ..own.dispatch.clone() };
    for launch in dispatch.launches_mut() {
        let has_gained_some = launch.kernel == captured.kernel && launch.args.len() > captured.args.len();
        if has_gained_some {
            launch
                .args
                .retain(|arg| arg.binding.view().is_some() || captured.args.iter().any(|old| old.name == arg.name));
        }
    }
    Ok(Some(Capture::new(&own.folder, dispatch)))
}

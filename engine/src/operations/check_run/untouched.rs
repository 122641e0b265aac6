//! Adds to a capture's unwritten memory what earlier kernels were given, and did not write.

use super::experiment::{Bench, Experiment};
use crate::basics::error::{Error, Result};
use clreplay_format::limits::UNWRITTEN_RANGES;
use clreplay_format::os::rename;
use clreplay_format::{Capture, Reader, Side, Store, View};
use clreplay_protocol::Untouched;
use std::fs;
use std::ops::Range;
use std::path::Path;

/// Rewrites the capture `name` among those in `folder`, if there is such memory. Says whether there is.
pub(super) fn add_to_capture(bench: &mut Bench, folder: &Path, name: &str, suspects: &[Untouched]) -> Result<bool> {
    let path = folder.join(name);
    let mut capture = Capture::open(&path)?;
    let mut found = Vec::new();
    for suspect in suspects {
        let Some(view) = capture.dispatch.launch.args[suspect.argument].binding.view() else { continue };
        let ranges = never_written(bench, folder, suspect).unwrap_or_default();
        if ranges.is_empty() {
            continue;
        }

        let input = Reader::default().read(capture.memory(view.allocation, Side::Before)?, view.range())?;
        for range in ranges {
            let inside = range.start - suspect.start..range.end - suspect.start;
            // What has lost its zeros was written in a way that the layer cannot follow.
            if input.get(inside.clone()).is_some_and(|bytes| bytes.iter().all(|&byte| byte == 0)) {
                found.push(View { offset: view.offset + inside.start as u64, size: inside.len() as u64, ..view });
            }
        }
    }
    if found.is_empty() {
        return Ok(false);
    }

    found.extend(capture.dispatch.unwritten.take().into_iter().flatten());
    capture.dispatch.unwritten = Some(merged(found));
    let rewritten = Store::default().save(&capture, &Reader::default(), folder)?;
    fs::remove_dir_all(&path).and_then(|()| rename(rewritten, &path)).map_err(Error::at(&path))?;
    Ok(true)
}

/// None if a replay cannot tell what one of the kernels has written.
fn never_written(bench: &mut Bench, folder: &Path, suspect: &Untouched) -> Option<Vec<Range<usize>>> {
    let mut is_written = vec![false; suspect.ranges.iter().map(Range::len).sum()];
    for dispatch in &suspect.given_to {
        let experiment = Experiment::new(bench, &folder.join(dispatch.folder.as_ref()?), dispatch, &suspect.ranges);
        experiment.ok()??.add_unseen_stores(bench, &mut is_written).ok()?;
        if !is_written.contains(&false) {
            return Some(Vec::new());
        }
    }

    let mut ranges: Vec<Range<usize>> = Vec::new();
    for (offset, _) in suspect.ranges.iter().cloned().flatten().zip(is_written).filter(|(_, is_written)| !is_written) {
        match ranges.last_mut() {
            Some(last) if last.end == offset => last.end += 1,
            _ => ranges.push(offset..offset + 1),
        }
    }
    Some(ranges)
}

/// The views as a manifest has them: in order, apart, and not too many.
fn merged(mut views: Vec<View>) -> Vec<View> {
    views.sort_by_key(|view| (view.allocation, view.offset));
    let mut merged: Vec<View> = Vec::new();
    for view in views {
        match merged.last_mut() {
            Some(last) if last.allocation == view.allocation && view.offset <= last.offset + last.size => {
                last.size = last.size.max(view.offset + view.size - last.offset);
            }
            _ => merged.push(view),
        }
    }
    merged.truncate(UNWRITTEN_RANGES);
    merged
}

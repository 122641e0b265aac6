//! One file for each region and side: raw bytes, numpy arrays or pictures.

use super::npy;
use super::target::{ExportTarget, write_content, write_new};
use crate::basics::error::{Error, Result};
use crate::types::picture::Raster;
use clreplay_compare::Layout;
use clreplay_format::Content;
use std::ops::Range;
use std::path::PathBuf;

/// One region before or after the kernel, and the file that it goes to.
struct Array<'a> {
    path: PathBuf,
    layout: &'a Layout,
    content: Content<'a>,
    range: Range<usize>,
}

fn arrays<'a>(target: &'a ExportTarget, extension: &str) -> Result<Vec<Array<'a>>> {
    let mut arrays = Vec::new();
    for (region, layout) in &target.regions {
        for &side in target.sides() {
            arrays.push(Array {
                path: target.folder.join(format!("{}.{}.{extension}", region.id, side.name())),
                layout,
                content: target.capture.memory(region.view.allocation, side)?,
                range: region.view.range(),
            });
        }
    }
    Ok(arrays)
}

pub(crate) fn write_raw(target: &ExportTarget) -> Result<()> {
    for array in arrays(target, "bin")? {
        write_content(&array.path, &[], target.reader, array.content, array.range)?;
    }
    Ok(())
}

/// Writes the arrays, and returns notes on what they leave out.
pub(crate) fn write_npy(target: &ExportTarget) -> Result<Vec<String>> {
    let mut notes = Vec::new();
    for array in arrays(target, "npy")? {
        notes.extend(npy::write(&array.path, array.layout, target.reader, array.content, array.range)?);
    }
    Ok(notes)
}

pub(crate) fn write_png(target: &ExportTarget) -> Result<()> {
    for array in arrays(target, "png")? {
        let Some(raster) = Raster::of(array.layout) else { continue };
        let bytes = target.reader.read(array.content, array.range)?;
        let png = raster.draw(&bytes, raster.scale(&bytes)).png().map_err(Error::at(&array.path))?;
        write_new(&array.path, &png)?;
    }
    Ok(())
}

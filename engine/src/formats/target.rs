//! One dispatch on its way out, and the new folder that it goes to.

use crate::basics::error::{Error, Result};
use crate::compare::measurement::RegionNoise;
use crate::rules::criteria::Criteria;
use clreplay_compare::{Layout, Type};
use clreplay_format::{Capture, Content, Reader, Region, Reproducer, Side, Source, create_new, text};
use std::io::Write;
use std::ops::Range;
use std::path::Path;

pub(crate) struct ExportTarget<'a> {
    pub capture: &'a Capture,
    pub reader: &'a Reader,
    /// Each region as the kernel sees it, with its type.
    pub regions: Vec<(Region, Layout)>,
    pub folder: &'a Path,
    /// For the formats that compare: each region as `validate` takes it.
    pub compared: Vec<ComparedRegion>,
    /// For each argument that is passed by value, its type if that is known.
    pub value_types: Vec<Option<Type>>,
    /// How it has fared on a device, if that is known. With no symptoms, it has passed there.
    pub trial: Option<Reproducer>,
}

pub(crate) struct ComparedRegion {
    pub region: Region,
    pub layout: Layout,
    pub criteria: Criteria,
    pub noise: Option<RegionNoise>,
}

impl ExportTarget<'_> {
    /// The sides that the capture has.
    pub(super) fn sides(&self) -> &'static [Side] {
        if self.capture.dispatch.outputs_recorded { &[Side::Before, Side::After] } else { &[Side::Before] }
    }

    pub(super) fn write_file(&self, name: &str, bytes: &[u8]) -> Result<()> {
        write_new(&self.folder.join(text::to_path(name)), bytes)
    }

    /// Makes the folders that a source is built with, as a compiler may mind one that is missing.
    pub(super) fn create_include_dirs(&self, source: &Source) -> Result<()> {
        for dir in &source.include_dirs {
            std::fs::create_dir_all(self.folder.join(dir)).map_err(Error::at(self.folder))?;
        }
        Ok(())
    }
}

pub(super) fn write_new(path: &Path, bytes: &[u8]) -> Result<()> {
    create_new(path)?.write_all(bytes).map_err(Error::at(path))
}

/// Writes a new file with `header`, and then a range of the content.
pub(super) fn write_content(
    path: &Path,
    header: &[u8],
    reader: &Reader,
    content: Content,
    range: Range<usize>,
) -> Result<()> {
    let mut file = create_new(path)?;
    file.write_all(header).map_err(Error::at(path))?;
    reader.stream(content, range, |bytes| file.write_all(bytes).map_err(Error::at(path)))
}

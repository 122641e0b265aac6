//! Writes captures in forms that other tools read. Each export is whole or absent, and no file is ever overwritten.

use super::batch::Batch;
use crate::basics::error::{Error, Result};
use crate::basics::progress::Progress;
use crate::basics::status::Status;
use crate::basics::warning::Warning;
use crate::basics::wording::one_line;
use crate::formats::target::ExportTarget;
use crate::formats::{arrays, c, oclgrind};
use crate::rules::book::RuleBook;
use crate::rules::criteria::Rules;
use crate::rules::options::RuleOptions;
use crate::run::prepared::edit_notes_with_paths;
use crate::suite::find::Suite;
use crate::suite::output_folder::Staging;
use crate::types::picture::Raster;
use crate::types::resolver::{Authority, TypeResolver};
use clreplay_compare::Layout;
use clreplay_format::{Capture, Dispatch, Reader, Region, folder_name, intel};
use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ExportFormat {
    /// The bytes of each memory argument, before and after.
    Raw,
    /// The same as numpy arrays.
    Npy,
    /// Pictures of images and shaped buffers.
    Png,
    /// A C program that replays the dispatch and checks itself.
    C,
    /// The layout of Intel's Intercept Layer.
    Intel,
    /// A `.sim` file for `oclgrind-kernel`.
    Oclgrind,
}

#[derive(Debug, Clone)]
pub struct ExportOptions {
    pub format: ExportFormat,
    /// The folder to write in. Each dispatch gets a subfolder.
    pub output: PathBuf,
    /// Names or globs of the kernels to take. With none, all are taken.
    pub kernels: Vec<String>,
    /// Only the types among these matter.
    pub rules: RuleOptions,
}

/// What became of one dispatch.
#[derive(Debug)]
#[non_exhaustive]
pub struct Exported {
    /// Its new folder. None if it has nothing that makes a picture.
    pub folder: Option<PathBuf>,
    pub warnings: Vec<Warning>,
    pub notes: Vec<String>,
}

/// Writes each dispatch into a folder of its own. It is an error if none fails and yet nothing is written.
pub fn export(
    suite: &Suite,
    options: &ExportOptions,
    progress: &mut dyn Progress<Result<Exported>>,
) -> Result<Batch<Exported>> {
    let (book, warnings) = RuleBook::open_reporting(&options.rules, suite, progress)?;
    let entries = suite.select(&options.kernels)?;

    let mut exporter = Exporter {
        format: options.format,
        staging: Staging::under(&options.output)?,
        reader: Reader::default(),
        types: TypeResolver::default(),
        taken: HashSet::new(),
    };
    let batch =
        Batch::collect(warnings, &entries, progress, |entry| exporter.export(&entry.open()?, &book.rules_for(entry)));
    if batch.status() == Status::Success && exporter.taken.is_empty() {
        return Err(Error::NoPicture);
    }
    Ok(batch)
}

struct Exporter {
    format: ExportFormat,
    staging: Staging,
    reader: Reader,
    types: TypeResolver,
    /// The names that have been given to a dispatch's folder.
    taken: HashSet<String>,
}

impl Exporter {
    fn export(&mut self, capture: &Capture, rules: &Rules) -> Result<Exported> {
        let format = self.format;
        self.reader.verify_all(capture)?;
        if let Some(feature) = refusal(format, &capture.dispatch) {
            return Err(Error::CannotExport { path: capture.folder.display().to_string(), feature: feature.into() });
        }

        let mut exported = Exported { folder: None, warnings: Vec::new(), notes: edit_notes_with_paths(capture) };
        if !capture.dispatch.outputs_recorded {
            exported.warnings.push(Warning::ExportedWithoutOutputs { cause: capture.lacks_outputs().to_string() });
        }
        let regions = self.typed_regions(&capture.dispatch, rules)?;
        if format == ExportFormat::Png && regions.iter().all(|(_, layout)| Raster::of(layout).is_none()) {
            exported.notes.push(format!("{} has no image and no shaped buffer", one_line(capture.folder.display())));
            return Ok(exported);
        }

        let name = self.folder_name(&capture.dispatch);
        self.staging.check_free(&name)?;
        let folder = self.staging.path().join(&name);
        let notes = match write(format, &ExportTarget { capture, reader: &self.reader, regions, folder: &folder }) {
            Ok(notes) => notes,
            Err(error) => {
                // The next dispatch may need the room.
                let _ = fs::remove_dir_all(&folder);
                return Err(self.staging.failed(error));
            }
        };

        exported.notes.extend(notes.iter().map(|note| self.staging.with_final_paths(note)));
        exported.folder = Some(self.staging.publish(&name)?);
        Ok(exported)
    }

    fn typed_regions(&self, dispatch: &Dispatch, rules: &Rules) -> Result<Vec<(Region, Layout)>> {
        let mut typed = Vec::new();
        for region in dispatch.launch.regions() {
            let asked = rules.for_region(&dispatch.launch, &region).ty;
            let layout = self.types.layout(dispatch, &region, asked.as_ref(), Authority::Program)?;
            typed.push((region, layout));
        }
        Ok(typed)
    }

    fn folder_name(&mut self, dispatch: &Dispatch) -> String {
        let plain = match self.format {
            ExportFormat::Intel => intel::folder_name(dispatch),
            _ => folder_name(&dispatch.origin.process, dispatch.origin.dispatch, &dispatch.launch.kernel),
        };

        // Dispatches of several runs may have the same name.
        let mut name = plain.clone();
        let mut number = 1;
        while !self.taken.insert(name.clone()) {
            number += 1;
            name = format!("{plain}.{number}");
        }
        name
    }
}

/// The feature of a dispatch that a format cannot hold, if there is one.
fn refusal(format: ExportFormat, dispatch: &Dispatch) -> Option<&str> {
    let unsupported = dispatch.unsupported.first().map(String::as_str);
    match format {
        ExportFormat::Raw | ExportFormat::Npy | ExportFormat::Png => None,
        ExportFormat::C => unsupported.or_else(|| c::refusal(dispatch)),
        ExportFormat::Intel => unsupported.or_else(|| intel::refusal(dispatch)),
        ExportFormat::Oclgrind => unsupported.or_else(|| oclgrind::refusal(dispatch)),
    }
}

/// Writes the files, and returns notes on them.
fn write(format: ExportFormat, target: &ExportTarget) -> Result<Vec<String>> {
    fs::create_dir(target.folder).map_err(Error::at(target.folder))?;
    match format {
        ExportFormat::Npy => return arrays::write_npy(target),
        ExportFormat::Oclgrind => return oclgrind::write(target),
        ExportFormat::Raw => arrays::write_raw(target)?,
        ExportFormat::Png => arrays::write_png(target)?,
        ExportFormat::C => c::write(target)?,
        ExportFormat::Intel => intel::write(target.capture, target.reader, target.folder)?,
    }
    Ok(Vec::new())
}

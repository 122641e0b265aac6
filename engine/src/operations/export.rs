//! Writes captures in forms that other tools read. No file is ever overwritten.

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

    let mut exporter =
        Exporter { options, reader: Reader::default(), types: TypeResolver::default(), taken: HashSet::new() };
    let batch =
        Batch::collect(warnings, &entries, progress, |entry| exporter.export(&entry.open()?, &book.rules_for(entry)));
    if batch.status() == Status::Success && exporter.taken.is_empty() {
        return Err(Error::NoPicture);
    }
    Ok(batch)
}

struct Exporter<'a> {
    options: &'a ExportOptions,
    reader: Reader,
    types: TypeResolver,
    /// The folders that have been given to a dispatch.
    taken: HashSet<PathBuf>,
}

impl Exporter<'_> {
    fn export(&mut self, capture: &Capture, rules: &Rules) -> Result<Exported> {
        let format = self.options.format;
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

        let folder = self.create_folder(&capture.dispatch)?;
        match write(format, &ExportTarget { capture, reader: &self.reader, regions, folder: &folder }) {
            Ok(notes) => exported.notes.extend(notes),
            Err(error) => {
                // Half an export would look like a whole one.
                let _ = fs::remove_dir_all(&folder);
                return Err(error);
            }
        }
        exported.folder = Some(folder);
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

    fn create_folder(&mut self, dispatch: &Dispatch) -> Result<PathBuf> {
        let output = &self.options.output;
        let name = match self.options.format {
            ExportFormat::Intel => intel::folder_name(dispatch),
            _ => folder_name(&dispatch.origin.process, dispatch.origin.dispatch, &dispatch.launch.kernel),
        };

        // Dispatches of several runs may have the same name.
        let mut folder = output.join(&name);
        let mut number = 1;
        while !self.taken.insert(folder.clone()) {
            number += 1;
            folder = output.join(format!("{name}.{number}"));
        }

        fs::create_dir_all(output).map_err(Error::at(output))?;
        fs::create_dir(&folder).map_err(|error| {
            Error::file(&folder, format!("{error}\nclreplay overwrites nothing; choose another folder"))
        })?;
        Ok(folder)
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

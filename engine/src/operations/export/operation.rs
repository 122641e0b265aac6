//! Exports each dispatch of a suite.

use super::on_device::{NoiseTableTask, try_out};
use crate::basics::error::{Error, Result};
use crate::basics::progress::Progress;
use crate::basics::status::Status;
use crate::basics::warning::Warning;
use crate::basics::wording::{in_brief, one_line};
use crate::formats::target::{ComparedRegion, ExportTarget};
use crate::formats::{arrays, c, oclgrind};
use crate::operations::assignment::SentAssignment;
use crate::operations::batch::Batch;
use crate::rules::allowance::ToleranceMode;
use crate::rules::book::RuleBook;
use crate::rules::criteria::Rules;
use crate::rules::options::RuleOptions;
use crate::rules::source::SourceRule;
use crate::run::prepared::edit_notes_with_paths;
use crate::suite::entry::Entry;
use crate::suite::find::Suite;
use crate::suite::output_folder::Staging;
use crate::types::picture::Raster;
use crate::types::resolver::{Authority, TypeResolver};
use crate::worker::client::Worker;
use clreplay_compare::Layout;
use clreplay_format::{Capture, Dispatch, Reader, Region, Reproducer, folder_name, intel};
use std::collections::{BTreeMap, HashSet};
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
    /// The types among these matter, and for the C program all that says how to compare.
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
///
/// It runs nothing, so a C program lacks the tolerance `auto`.
pub fn export(
    suite: &Suite,
    options: &ExportOptions,
    progress: &mut dyn Progress<Result<Exported>>,
) -> Result<Batch<Exported>> {
    export_all(None, None, suite, options, progress)
}

/// Like [`export`], with a worker for the C program. That measures the noise under `auto`, and validates each dispatch
/// for its README if a `device` is named.
pub fn export_with(
    worker: &mut Worker,
    device: Option<&str>,
    suite: &Suite,
    options: &ExportOptions,
    progress: &mut dyn Progress<Result<Exported>>,
) -> Result<Batch<Exported>> {
    export_all(Some(worker), device, suite, options, progress)
}

fn export_all(
    worker: Option<&mut Worker>,
    device: Option<&str>,
    suite: &Suite,
    options: &ExportOptions,
    progress: &mut dyn Progress<Result<Exported>>,
) -> Result<Batch<Exported>> {
    let (book, warnings) = RuleBook::open_reporting(&options.rules, suite, progress)?;
    let entries = suite.select(&options.kernels)?;

    let mut exporter = Exporter {
        options,
        worker,
        device,
        staging: Staging::under(&options.output)?,
        reader: Reader::default(),
        types: TypeResolver::default(),
        taken: HashSet::new(),
    };
    let batch = Batch::collect(warnings, &entries, progress, |entry| {
        let mut exported = exporter.export(entry, &book.rules_for(entry))?;
        if options.format == ExportFormat::C && book.source_for(entry) != SourceRule::default() {
            exported.notes.push(
                "this is the captured program, without the source, options and values that its rules name".into(),
            );
        }
        Ok(exported)
    });
    if batch.status() == Status::Success && exporter.taken.is_empty() {
        return Err(Error::NoPicture);
    }
    Ok(batch)
}

struct Exporter<'a, 'w> {
    options: &'a ExportOptions,
    worker: Option<&'w mut Worker>,
    device: Option<&'a str>,
    staging: Staging,
    reader: Reader,
    types: TypeResolver,
    /// The names that have been given to a dispatch's folder.
    taken: HashSet<String>,
}

impl Exporter<'_, '_> {
    fn export(&mut self, entry: &Entry, rules: &Rules) -> Result<Exported> {
        let format = self.options.format;
        let capture = &entry.open()?;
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
        let mut compared = Vec::new();
        let mut trial = None;
        if format == ExportFormat::C {
            let assignment =
                SentAssignment { entry: entry.to_sent()?, device: self.device.map(String::from), rules: rules.clone() };
            compared = self.compared_regions(&capture.dispatch, &assignment, &mut exported.warnings)?;
            trial = self.trial(capture, assignment)?;
        }
        let dispatch = &capture.dispatch;
        let value_types =
            dispatch.launch.args.iter().map(|arg| self.types.of_arg(dispatch, arg, Authority::Program)).collect();

        let target =
            ExportTarget { capture, reader: &self.reader, regions, folder: &folder, compared, value_types, trial };
        let notes = match write(format, &target) {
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

    fn compared_regions(
        &mut self,
        dispatch: &Dispatch,
        assignment: &SentAssignment,
        warnings: &mut Vec<Warning>,
    ) -> Result<Vec<ComparedRegion>> {
        let launch = &dispatch.launch;
        let regions = launch.compared_regions(dispatch.origin.intel_dump);
        let (mut noise, mut rules) = (BTreeMap::new(), assignment.rules.clone());
        if dispatch.outputs_recorded
            && regions.iter().any(|region| rules.for_region(launch, region).allowance.is_auto())
        {
            let measured = match &mut self.worker {
                Some(worker) => worker.perform(&NoiseTableTask(assignment.clone())).outcome,
                None => Err(Error::Usage("the export has no worker".into())),
            };
            match measured {
                Ok(measured) => (noise, rules) = measured,
                // A file's rules are for validating, and must not keep a dispatch from being exported.
                Err(error) if self.options.rules.mode == Some(ToleranceMode::Auto) => return Err(error),
                Err(error) => warnings.push(Warning::ExportedWithoutNoise { cause: in_brief(&error.to_string()) }),
            }
        }

        let mut compared = Vec::new();
        for region in regions {
            let criteria = rules.for_region(launch, &region);
            let layout = self.types.layout(dispatch, &region, criteria.ty.as_ref(), Authority::Program)?;
            compared.push(ComparedRegion { noise: noise.remove(&region.id), region, layout, criteria });
        }
        Ok(compared)
    }

    /// How it fares on the device that was named, or else how it did when it was reduced.
    fn trial(&mut self, capture: &Capture, assignment: SentAssignment) -> Result<Option<Reproducer>> {
        let known = capture.dispatch.reproducer.clone().filter(|_| capture.edited.is_empty());
        let (Some(worker), Some(_)) = (&mut self.worker, self.device) else { return Ok(known) };
        let doubts = known.map(|known| known.doubts).unwrap_or_default();
        Ok(Some(Reproducer { doubts, ..try_out(worker, assignment)? }))
    }

    fn folder_name(&mut self, dispatch: &Dispatch) -> String {
        let plain = match self.options.format {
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
        ExportFormat::C => return c::write(target),
        ExportFormat::Raw => arrays::write_raw(target)?,
        ExportFormat::Png => arrays::write_png(target)?,
        ExportFormat::Intel => intel::write(target.capture, target.reader, target.folder)?,
    }
    Ok(Vec::new())
}

//! Writes captures in forms that other tools read. No file is ever overwritten.

mod c;
pub mod npy;
mod oclgrind;

use crate::console::{self, one_line};
use crate::exit::{Exit, Result, at, bad_input};
use crate::judge::Types;
use crate::picture::Raster;
use crate::rules::Rules;
use clreplay_compare::Layout;
use clreplay_format::{Capture, Content, Reader, Region, Side, create_new, folder_name, intel};
use std::collections::HashSet;
use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};

#[derive(Debug, Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// The bytes of each memory argument, before and after
    Raw,
    /// The same as numpy arrays
    Npy,
    /// Pictures of images and shaped buffers
    Png,
    /// A C program that replays the dispatch and checks itself
    C,
    /// The layout of Intel's Intercept Layer
    Intel,
    /// A .sim file for oclgrind-kernel
    Oclgrind,
}

pub struct Exporter<'a> {
    format: Format,
    output: &'a Path,
    reader: Reader,
    types: Types,
    written: HashSet<PathBuf>,
}

/// One dispatch on its way out.
struct Export<'a> {
    capture: &'a Capture,
    reader: &'a Reader,
    /// Each region as the kernel sees it, with its type.
    regions: Vec<(Region, Layout)>,
    folder: &'a Path,
}

impl<'a> Exporter<'a> {
    pub fn new(format: Format, output: &'a Path) -> Self {
        Self { format, output, reader: Reader::default(), types: Types::default(), written: HashSet::new() }
    }

    /// Returns the new folder. None if the dispatch has nothing that makes a picture.
    pub fn export(&mut self, capture: &Capture, rules: &Rules) -> Result<Option<PathBuf>> {
        self.reader.verify_all(capture)?;
        let (dispatch, launch) = (&capture.dispatch, &capture.dispatch.launch);
        let refusal = match self.format {
            Format::Raw | Format::Npy | Format::Png => None,
            _ if !dispatch.unsupported.is_empty() => Some(dispatch.unsupported[0].as_str()),
            Format::C => c::refusal(dispatch),
            Format::Intel => intel::refusal(dispatch),
            Format::Oclgrind => oclgrind::refusal(dispatch),
        };
        if let Some(feature) = refusal {
            return Err(Exit::CannotReplay.because(format_args!(
                "cannot export {}\nthis format cannot hold it: {feature}",
                capture.folder.display()
            )));
        }
        if !dispatch.outputs_recorded {
            console::warning(&capture.lacks_outputs().to_string());
        }
        let typed = |region: Region| {
            let layout = self.types.layout(dispatch, &region, rules.for_region(launch, &region).ty.as_ref(), None)?;
            Ok((region, layout))
        };
        let regions: Vec<_> = launch.regions().into_iter().map(typed).collect::<Result<_>>()?;
        if self.format == Format::Png && regions.iter().all(|(_, layout)| Raster::of(layout).is_none()) {
            notice!("{} has no image and no shaped buffer", one_line(capture.folder.display()));
            return Ok(None);
        }
        let folder = self.create_folder(capture)?;
        let export = Export { capture, reader: &self.reader, regions, folder: &folder };
        let written = match self.format {
            Format::Raw => {
                export.each_side("bin", |path, _, content, range| copy(path, &[], export.reader, content, range))
            }
            Format::Npy => export.each_side("npy", |path, layout, content, range| {
                npy::write(path, layout, export.reader, content, range)
            }),
            Format::Png => export.each_side("png", |path, layout, content, range| {
                write_picture(path, layout, export.reader, content, range)
            }),
            Format::C => c::write(&export),
            Format::Intel => intel::write(capture, export.reader, &folder).map_err(Into::into),
            Format::Oclgrind => oclgrind::write(&export),
        };
        // Half an export would look like a whole one.
        written.inspect_err(|_| _ = std::fs::remove_dir_all(&folder)).map(|()| Some(folder))
    }

    fn create_folder(&mut self, capture: &Capture) -> Result<PathBuf> {
        let (origin, kernel) = (&capture.dispatch.origin, &capture.dispatch.launch.kernel);
        let name = match self.format {
            Format::Intel => intel::folder_name(&capture.dispatch),
            _ => folder_name(&origin.process, origin.dispatch, kernel),
        };
        // Dispatches of several runs may have the same name.
        let mut names = [name.clone()].into_iter().chain((2..).map(|number| format!("{name}.{number}")));
        let folder = names
            .find_map(|name| Some(self.output.join(name)).filter(|path| self.written.insert(path.clone())))
            .expect("numbers do not run out");
        std::fs::create_dir_all(self.output).map_err(at(self.output))?;
        std::fs::create_dir(&folder).map_err(|error| {
            bad_input(format_args!("{}: {error}\nclreplay overwrites nothing; choose another folder", folder.display()))
        })?;
        Ok(folder)
    }

    pub fn require_some(&self) -> Result<()> {
        let advice = "nothing makes a picture; give a buffer a shape: --type 'dst=float[480][640]'";
        if self.written.is_empty() { Err(Exit::NothingFound.because(advice)) } else { Ok(()) }
    }
}

impl Export<'_> {
    fn sides(&self) -> impl Iterator<Item = Side> {
        [Side::Before].into_iter().chain(self.capture.dispatch.outputs_recorded.then_some(Side::After))
    }

    fn each_side(
        &self,
        extension: &str,
        write: impl Fn(&Path, &Layout, Content, Range<usize>) -> Result<()>,
    ) -> Result<()> {
        for (region, layout) in &self.regions {
            for side in self.sides() {
                let path = self.folder.join(format!("{}.{}.{extension}", region.id, side.name()));
                write(&path, layout, self.capture.memory(region.view.allocation, side)?, region.view.range())?;
            }
        }
        Ok(())
    }

    fn put(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let path = self.folder.join(name);
        create_new(&path)?.write_all(bytes).map_err(at(&path))
    }
}

/// Writes `header`, and then a range of the content.
fn copy(path: &Path, header: &[u8], reader: &Reader, content: Content, range: Range<usize>) -> Result<()> {
    let mut file = create_new(path)?;
    let mut write = |bytes: &[u8]| file.write_all(bytes).map_err(at(path));
    write(header)?;
    reader.stream(content, range, write)
}

fn write_picture(path: &Path, layout: &Layout, reader: &Reader, content: Content, range: Range<usize>) -> Result<()> {
    let Some(raster) = Raster::of(layout) else { return Ok(()) };
    let bytes = reader.read(content, range)?;
    create_new(path)?.write_all(&raster.draw(&bytes, raster.scale(&bytes)).png().map_err(at(path))?).map_err(at(path))
}

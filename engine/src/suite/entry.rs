//! One dispatch, in a folder or in memory.

use super::outline::Outline;
use super::packed::PackedCapture;
use crate::basics::error::{Error, Result};
use crate::basics::path_bytes;
use clreplay_format::{Capture, Data, Dispatch, Param, Reader, intel};
use clreplay_protocol::NameFilter;
use clreplay_reflect::Reflection;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A dispatch to work on.
#[derive(Debug, Clone)]
pub struct Entry {
    path: PathBuf,
    kernel: Option<String>,
    number: Option<u64>,
    outline: Option<Outline>,
    is_reproducer: bool,
    needs_guard: bool,
    in_memory: Option<Arc<Capture>>,
}

impl Entry {
    /// The dispatch in this folder, ours or Intel's. If it cannot be opened, that is the result of whatever uses it.
    pub fn in_folder(folder: impl Into<PathBuf>) -> Self {
        let path = folder.into();
        match Capture::open_manifest(&path) {
            Ok(capture) => Self::describing(&capture),
            Err(_) => Self {
                path,
                kernel: None,
                number: None,
                outline: None,
                is_reproducer: false,
                needs_guard: false,
                in_memory: None,
            },
        }
    }

    fn describing(Capture { folder, dispatch, .. }: &Capture) -> Self {
        Self {
            path: folder.clone(),
            kernel: Some(dispatch.launch.kernel.clone()),
            number: Some(dispatch.origin.dispatch),
            outline: Some(Outline::of(dispatch, folder)),
            is_reproducer: dispatch.reproducer.is_some(),
            needs_guard: dispatch.reproducer.as_ref().is_some_and(|reproducer| reproducer.needs_guard),
            in_memory: None,
        }
    }

    /// A dispatch that was made or changed in memory. Whatever data it has not got as
    /// [`Data::Bytes`](clreplay_format::Data::Bytes) is read from its folder, which may otherwise be empty.
    ///
    /// Its source may have been changed, so no compiled form of the program ever stands in for that.
    pub fn in_memory(mut capture: Capture) -> Self {
        let reflection = Reflection::of_dispatch(&capture.dispatch);
        adapt_to_new_program(&mut capture.dispatch, &reflection);
        if capture.folder.as_os_str().is_empty() {
            // The copy of the original program stayed behind in the folder.
            capture.dispatch.original = None;
        }

        let described = Self::describing(&capture);
        Self { in_memory: Some(Arc::new(capture)), ..described }
    }

    /// Its folder, as it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Its kernel's name, if the capture can be opened.
    pub fn kernel(&self) -> Option<&str> {
        self.kernel.as_deref()
    }

    /// Its number among the dispatches of its process, if the capture can be opened.
    pub fn number(&self) -> Option<u64> {
        self.number
    }

    /// None if the capture cannot be opened.
    pub(crate) fn outline(&self) -> Option<Outline> {
        self.outline
    }

    /// Whether `reduce` made it.
    pub(crate) fn is_reproducer(&self) -> bool {
        self.is_reproducer
    }

    /// Whether it is a reproducer whose failure shows only in guard zones.
    pub(crate) fn needs_guard(&self) -> bool {
        self.needs_guard
    }

    /// Whether a filter takes it. One that cannot be opened may be the very one that is meant.
    pub(crate) fn may_match(&self, filter: &NameFilter) -> bool {
        self.kernel().is_none_or(|name| filter.matches(name))
    }

    pub(crate) fn is_in_memory(&self) -> bool {
        self.in_memory.is_some()
    }

    /// The dispatch, perhaps without the files of its program.
    pub(crate) fn manifest(&self) -> Result<Dispatch> {
        match &self.in_memory {
            Some(_) => Ok(self.open()?.dispatch),
            None => Ok(Capture::open_manifest(&self.path)?.dispatch),
        }
    }

    /// Opens the capture with no device at hand. The source then says which of an Intel dump's arguments count.
    pub fn open(&self) -> Result<Capture> {
        let mut capture = match &self.in_memory {
            Some(capture) => checked(Capture::clone(capture))?,
            None => Capture::open(&self.path)?,
        };
        if capture.intel_layout {
            let params = declared_params(&capture.dispatch);
            intel::fit_arguments(&mut capture, params.as_deref())?;
        }
        Ok(capture)
    }

    /// The form in which it goes to a worker, which has another working folder.
    pub(crate) fn to_sent(&self) -> Result<SentEntry> {
        match &self.in_memory {
            Some(capture) => Ok(SentEntry::Memory(Box::new(PackedCapture::new(Capture::clone(capture))?))),
            None => Ok(SentEntry::Folder(std::path::absolute(&self.path).map_err(Error::at(&self.path))?)),
        }
    }

    /// Checks all its files.
    pub(crate) fn verify(&self, reader: &Reader) -> Result<()> {
        Ok(reader.verify_all(&self.open()?)?)
    }
}

/// Brings what a dispatch knows of its program up to date, after the source may have changed.
pub(crate) fn adapt_to_new_program(dispatch: &mut Dispatch, reflection: &Reflection) {
    if dispatch.program.units().iter().all(|unit| unit.source().is_some()) {
        // A new source may have gained variables, and they must start afresh in each run.
        dispatch.program_variables |= reflection.has_variables;
        dispatch.alternatives.clear();
    }
}

/// The parameters that the source gives a dump's kernel.
fn declared_params(dispatch: &Dispatch) -> Option<Vec<Option<Param>>> {
    let reflection = Reflection::of_dispatch(dispatch);
    let launch = &dispatch.launch;

    // The dump's own list of types comes from a driver, which knows better than we do.
    let has_own_list = launch.args.iter().any(|arg| arg.type_name.is_some());
    let count = if has_own_list { launch.args.len() } else { reflection.sure_param_count(&launch.kernel)? };
    reflection.sure_params(&launch.kernel, count)
}

/// Holds a dispatch from memory to the rules that one from a folder has passed on opening.
pub(crate) fn check_in_memory(dispatch: &Dispatch) -> Result<()> {
    let invalid = |cause: String| Error::Usage(format!("the dispatch in memory is not valid: {cause}"));
    dispatch.check().map_err(invalid)?;
    for (data, size) in dispatch.data() {
        if let Data::Bytes(bytes) = data
            && bytes.len() as u64 != size
        {
            return Err(invalid(format!("an allocation of {size} bytes is given {}", bytes.len())));
        }
    }
    Ok(())
}

fn checked(capture: Capture) -> Result<Capture> {
    check_in_memory(&capture.dispatch)?;
    Ok(capture)
}

/// An [`Entry`] on its way to a worker.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum SentEntry {
    Folder(#[serde(with = "path_bytes")] PathBuf),
    Memory(Box<PackedCapture>),
}

impl SentEntry {
    /// Opens the capture for a device, which will say which of an Intel dump's arguments count.
    pub(crate) fn open(self) -> Result<Capture> {
        match self {
            Self::Folder(folder) => Ok(Capture::open(folder)?),
            Self::Memory(packed) => checked(packed.unpack()),
        }
    }
}

//! Writing a capture.

use crate::capture::{Capture, Content};
use crate::chunk::{CHUNK_SIZE, ChunkName, Data};
use crate::error::{Error, Result};
use crate::files::{self, Durability};
use crate::folder::{DATA_FOLDER, MANIFEST, folder_name, write_our_mark};
use crate::manifest::render_manifest;
use crate::model::{Dispatch, Original, Program};
use crate::reader::Reader;
use crate::store::{DISK_BLOCK, Store};
use crate::{original, parallel};
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

impl Store {
    /// Starts a capture in `parent/name`, or in a numbered variant if that exists.
    pub fn create(&self, parent: &Path, name: &str) -> Result<Writer<'_>> {
        // The folder, its mark and its `data/`.
        self.charge(parent, 3 * DISK_BLOCK)?;
        let folder = create_unused_folder(parent, name)?;

        let writer = Writer::new(self, &folder, Durability::Cached);
        if let Err(error) = writer.start() {
            writer.discard();
            return Err(error);
        }
        Ok(writer)
    }

    /// Writes a capture of any origin as a new one under `parent`, and returns its folder.
    pub fn save(&self, capture: &Capture, reader: &Reader, parent: &Path) -> Result<PathBuf> {
        let Dispatch { origin, launch, .. } = &capture.dispatch;
        let writer = self.create(parent, &folder_name(&origin.process, origin.dispatch, &launch.kernel))?;
        if let Err(error) = writer.copy_capture(capture, reader) {
            writer.discard();
            return Err(error);
        }
        Ok(writer.folder().to_owned())
    }
}

fn create_unused_folder(parent: &Path, name: &str) -> Result<PathBuf> {
    fs::create_dir_all(parent).map_err(Error::at(parent))?;

    let mut folder = parent.join(name);
    let mut attempt = 1;
    while let Err(error) = fs::create_dir(&folder) {
        if error.kind() != ErrorKind::AlreadyExists {
            return Err(Error::new(folder, error));
        }
        attempt += 1;
        folder = parent.join(format!("{name}.{attempt}"));
    }
    Ok(folder)
}

/// Makes the names in a folder survive a power cut, where the file system can.
pub(crate) fn sync_folder(path: &Path) {
    if let Ok(folder) = File::open(path) {
        let _ = folder.sync_all();
    }
}

/// A writer into one dispatch's folder.
pub struct Writer<'a> {
    store: &'a Store,
    folder: Arc<Path>,
    /// Synced if the folder holds a baseline, which must survive even a power cut.
    durability: Durability,
}

impl<'a> Writer<'a> {
    pub(crate) fn new(store: &'a Store, folder: &Path, durability: Durability) -> Self {
        Self { store, folder: folder.into(), durability }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Writes the files of a program. None of them may exist.
    pub fn write_program(&self, program: &Program) -> Result<()> {
        for file in program.files() {
            let path = files::inside(&self.folder, &file.path)?;
            self.store.charge(&path, file.bytes.len())?;
            files::write_new(&path, &file.bytes, self.durability)?;
        }
        Ok(())
    }

    /// Stores memory that starts at a chunk's boundary.
    pub fn store(&self, bytes: &[u8]) -> Result<Vec<ChunkName>> {
        let chunks = bytes.chunks(CHUNK_SIZE);
        parallel::try_map(chunks, |_, chunk, _| self.store.add_chunk(&self.folder, chunk, self.durability))
    }

    /// Gives the capture some chunks that earlier ones have. If that fails, it may have got a part of them.
    pub fn link(&self, chunks: &[ChunkName]) -> bool {
        chunks.iter().all(|&name| self.store.link_chunk(&self.folder, name))
    }

    /// Replaces the manifest in one step. Nothing is written that [`Capture::open`] would refuse.
    pub fn commit(&self, dispatch: &Dispatch) -> Result<()> {
        let path = self.folder.join(MANIFEST);
        let text = self.prepare_manifest(dispatch)?;

        let old_size = path.metadata().map_or(0, |old| old.len() as usize);
        let already_charged = old_size.next_multiple_of(DISK_BLOCK);
        self.store.charge(&path, text.len().saturating_sub(already_charged))?;
        files::replace(&path, &text, self.durability)
    }

    /// The text of the manifest, once the copy of the original program that it names is stored.
    pub(crate) fn prepare_manifest(&self, dispatch: &Dispatch) -> Result<Vec<u8>> {
        let mut dispatch = dispatch.clone();
        if dispatch.original.is_none()
            && let Some(packed) = original::pack(&dispatch.program)
        {
            let data = Data::Chunks(self.store(&packed)?);
            dispatch.original = Some(Original { size: packed.len() as u64, data });
        }
        if self.durability == Durability::Synced {
            sync_folder(&self.folder.join(DATA_FOLDER));
        }
        render_manifest(&dispatch).map_err(Error::at(&self.folder.join(MANIFEST)))
    }

    /// Removes a folder that [`Store::create`] made.
    pub fn discard(&self) {
        // The manifest goes first, so that an interruption leaves nothing that looks whole.
        let _ = fs::remove_file(self.folder.join(MANIFEST));
        let _ = fs::remove_dir_all(&self.folder);
    }

    fn start(&self) -> Result<()> {
        write_our_mark(&self.folder)?;
        fs::create_dir(self.folder.join(DATA_FOLDER)).map_err(Error::at(&self.folder))
    }

    fn copy_capture(&self, capture: &Capture, reader: &Reader) -> Result<()> {
        for program in capture.dispatch.programs() {
            self.write_program(program)?;
        }
        self.commit(&self.copy_data(capture, reader)?)
    }

    /// Stores all the data of another capture, and returns its dispatch as that of this folder.
    pub fn copy_data(&self, capture: &Capture, reader: &Reader) -> Result<Dispatch> {
        let mut dispatch = capture.dispatch.clone();
        for memory in dispatch.launches_mut().flat_map(|launch| &mut launch.allocations) {
            memory.before = self.copy_content(capture.content(&memory.before, memory.size), reader)?;
            if let Some(after) = &mut memory.after {
                *after = self.copy_content(capture.content(after, memory.size), reader)?;
            }
        }
        if let Some(kept) = dispatch.original.take()
            && !original::holds(&kept, &dispatch.program)
        {
            let data = self.copy_content(capture.content(&kept.data, kept.size), reader)?;
            dispatch.original = Some(Original { data, ..kept });
        }
        Ok(dispatch)
    }

    fn copy_content(&self, content: Content, reader: &Reader) -> Result<Data> {
        let mut names = Vec::new();
        reader.stream(content, 0..content.size as usize, |window| -> Result<()> {
            names.extend(self.store(window)?);
            Ok(())
        })?;
        Ok(Data::Chunks(names))
    }
}

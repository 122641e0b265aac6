//! Writing a capture.

use crate::chunk::{DATA_FOLDER, seal};
use crate::recent::Recent;
use crate::{CHUNK_SIZE, Capture, ChunkName, Data, Dispatch, Error, Hash, MANIFEST, Program, Reader, Result};
use crate::{files, limits, parallel};
use std::collections::HashMap;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

pub(crate) const GIT_ATTRIBUTES: &str = ".gitattributes";
/// Also marks a folder as ours before it has a manifest.
pub(crate) const GIT_ATTRIBUTES_TEXT: &str = "# A clreplay capture: git must not rewrite line ends here.\n* -text\n";

/// A folder name that sorts by process and dispatch, and is safe whatever the kernel is called.
pub fn folder_name(process: &str, dispatch: u64, kernel: &str) -> String {
    let safe = |text: &str| -> String {
        text.chars().take(80).map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect()
    };
    let separator = if process.is_empty() { "" } else { "-" };
    format!("{}{separator}{dispatch:04}-{}", safe(process), safe(kernel))
}

/// Agrees to some more bytes on disk, or says why not.
type Budget = Box<dyn Fn(u64) -> std::result::Result<(), String> + Send + Sync>;
/// The last folder that got a chunk. Locked while the chunk is written, so that equal chunks are written once.
type Home = Arc<Mutex<Option<(Arc<Path>, ChunkName)>>>;

/// Remembers the chunks that it has written, so that later captures link to them.
#[derive(Default)]
pub struct Store {
    homes: Mutex<HashMap<Hash, Home>>,
    recent: Recent,
    budget: Option<Budget>,
}

impl Store {
    pub fn with_budget(budget: Budget) -> Self {
        Self { budget: Some(budget), ..Self::default() }
    }

    fn charge(&self, path: &Path, bytes: usize) -> Result<()> {
        const DISK_BLOCK: u64 = 4096;
        let charge = |budget: &Budget| budget((bytes as u64).next_multiple_of(DISK_BLOCK));
        self.budget.as_ref().map_or(Ok(()), charge).map_err(Error::at(path))
    }

    /// Starts a capture in `parent/name`, or in a numbered variant if that exists.
    pub fn create(&self, parent: &Path, name: &str) -> Result<Writer<'_>> {
        self.charge(parent, 3 * 4096)?;
        fs::create_dir_all(parent).map_err(Error::at(parent))?;
        let mut folder = parent.join(name);
        for attempt in 2.. {
            match fs::create_dir(&folder) {
                Ok(()) => break,
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                    folder = parent.join(format!("{name}.{attempt}"))
                }
                Err(error) => return Err(Error::new(folder, error)),
            }
        }
        let started = files::write_new(&folder.join(GIT_ATTRIBUTES), GIT_ATTRIBUTES_TEXT.as_bytes(), false)
            .and_then(|()| fs::create_dir(folder.join(DATA_FOLDER)).map_err(Error::at(&folder)));
        let writer = Writer::new(self, &folder, false);
        match started {
            Ok(()) => Ok(writer),
            Err(error) => {
                writer.discard();
                Err(error)
            }
        }
    }

    /// Writes a capture of any origin as a new one under `parent`, and returns its folder.
    pub fn save(&self, capture: &Capture, reader: &Reader, parent: &Path) -> Result<PathBuf> {
        let mut dispatch = capture.dispatch.clone();
        let name = folder_name(&dispatch.origin.process, dispatch.origin.dispatch, &dispatch.launch.kernel);
        let writer = self.create(parent, &name)?;
        let mut write = || {
            dispatch.programs().try_for_each(|program| writer.write_program(program))?;
            let launches = dispatch.earlier.iter_mut().chain([&mut dispatch.launch]);
            for memory in launches.flat_map(|launch| &mut launch.allocations) {
                for data in [&mut memory.before].into_iter().chain(&mut memory.after) {
                    let mut names = Vec::new();
                    reader.stream(capture.content(data, memory.size), 0..memory.size as usize, |window| {
                        writer.store(window).map(|stored| names.extend(stored))
                    })?;
                    *data = Data::Chunks(names);
                }
            }
            writer.commit(&dispatch)
        };
        write().map(|()| writer.folder().to_owned()).inspect_err(|_| writer.discard())
    }
}

/// Writes into one dispatch's folder.
pub struct Writer<'a> {
    store: &'a Store,
    folder: Arc<Path>,
    /// The folder holds a baseline, which must survive even a power cut.
    durable: bool,
}

impl<'a> Writer<'a> {
    pub(crate) fn new(store: &'a Store, folder: &Path, durable: bool) -> Self {
        Self { store, folder: folder.into(), durable }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn write_program(&self, program: &Program) -> Result<()> {
        program.files().into_iter().try_for_each(|file| {
            let path = files::inside(&self.folder, &file.path)?;
            self.store.charge(&path, file.bytes.len())?;
            files::write_new(&path, &file.bytes, self.durable)
        })
    }

    /// Stores memory that starts at a chunk's boundary.
    pub fn store(&self, bytes: &[u8]) -> Result<Vec<ChunkName>> {
        parallel::try_map(bytes.chunks(CHUNK_SIZE), |_, chunk, _| self.store_chunk(chunk))
    }

    fn store_chunk(&self, chunk: &[u8]) -> Result<ChunkName> {
        let recognized = self.store.recent.recognize(chunk);
        let hash = recognized.unwrap_or_else(|| blake3::hash(chunk));
        let home = Arc::clone(self.store.homes.lock().unwrap_or_else(PoisonError::into_inner).entry(hash).or_default());
        let mut home = home.lock().unwrap_or_else(PoisonError::into_inner);
        let path_in = |folder: &Path, name: ChunkName| folder.join(DATA_FOLDER).join(name.to_string());
        if let Some((folder, name)) = &mut *home {
            let here = Arc::ptr_eq(folder, &self.folder);
            if here || fs::hard_link(path_in(folder, *name), path_in(&self.folder, *name)).is_ok() {
                // It has outlived a dispatch, so it is likely to come again.
                if !here && recognized.is_none() && chunk.len() == CHUNK_SIZE {
                    self.store.recent.keep(chunk, hash);
                }
                *folder = Arc::clone(&self.folder);
                return Ok(*name);
            }
        }
        let compressed = compress_if_it_pays(chunk);
        let name = ChunkName { hash, seal: compressed.as_deref().map(seal) };
        let (path, bytes) = (path_in(&self.folder, name), compressed.as_deref().unwrap_or(chunk));
        self.store.charge(&path, bytes.len())?;
        if !self.durable {
            // A file of this name is left over from two threads that raced for links; it has the same content.
            files::write_new(&path, bytes, false).or_else(|error| if path.is_file() { Ok(()) } else { Err(error) })?;
        } else if files::read_inside(&self.folder, &format!("{DATA_FOLDER}/{name}"), CHUNK_SIZE as u64)
            .map_or(true, |present| present != bytes)
        {
            // The baseline does not use a file of this name, or it would have been found whole.
            let _ = fs::remove_file(&path);
            files::write_new(&path, bytes, true)?;
        }
        *home = Some((Arc::clone(&self.folder), name));
        Ok(name)
    }

    /// Replaces the manifest in one step. Nothing is written that [`Capture::open`] would refuse.
    pub fn commit(&self, dispatch: &Dispatch) -> Result<()> {
        let path = self.folder.join(MANIFEST);
        dispatch.check().map_err(Error::at(&path))?;
        let mut text = serde_json::to_vec_pretty(dispatch).map_err(Error::at(&path))?;
        text.push(b'\n');
        if text.len() as u64 > limits::MANIFEST_BYTES {
            return Err(Error::new(path, format!("would exceed the limit of {} bytes", limits::MANIFEST_BYTES)));
        }
        let replaced = path.metadata().map_or(0, |old| old.len() as usize);
        self.store.charge(&path, text.len().saturating_sub(replaced.next_multiple_of(4096)))?;
        files::replace(&path, &text, self.durable)
    }

    /// Removes a folder that [`Store::create`] made.
    pub fn discard(&self) {
        // The manifest goes first, so that an interruption leaves nothing that looks whole.
        let _ = fs::remove_file(self.folder.join(MANIFEST));
        let _ = fs::remove_dir_all(&self.folder);
    }
}

/// zstd is several times slower than writing, so it must at least halve a sample.
fn compress_if_it_pays(chunk: &[u8]) -> Option<Vec<u8>> {
    const SMALLEST: usize = 32 << 10;
    const PIECES: usize = 4;
    const PIECE: usize = 4 << 10;
    if chunk.len() < SMALLEST {
        return None;
    }
    let halved = |bytes: &[u8]| zstd::bulk::compress(bytes, 1).ok().filter(|packed| packed.len() <= bytes.len() / 2);
    let sample: Vec<&[u8]> = (0..PIECES).map(|piece| &chunk[chunk.len() / PIECES * piece..][..PIECE]).collect();
    halved(&sample.concat()).and_then(|_| halved(chunk))
}

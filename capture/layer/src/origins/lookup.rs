//! Adding and finding origins. Trouble with the store costs only a source, and the capture then says that it has none.

use super::in_process::InProcess;
use super::origin::Origin;
use super::store::Store;
use crate::log::debug;
use crate::panics::lock;
use clreplay_format::{Hash, Program};
use clreplay_protocol::SOURCE_STORE_VARIABLE;
use std::path::PathBuf;
use std::sync::Mutex;

/// The most bytes that the store takes on the disk.
const STORE_BYTES: u64 = 256 << 20;

pub struct Origins {
    in_process: Mutex<InProcess>,
    store: Option<Store>,
}

impl Origins {
    /// With the store that the launcher has chosen, if any.
    pub fn from_environment() -> Self {
        let folder = PathBuf::from(std::env::var_os(SOURCE_STORE_VARIABLE).unwrap_or_default());
        let store = if folder.is_absolute() { Some(Store::inside(&folder, STORE_BYTES)) } else { None };
        Self { in_process: Mutex::default(), store }
    }

    pub fn add(&self, binary: &[u8], program: &Program) {
        let hash = blake3::hash(binary);
        lock(&self.in_process).add(hash, program);

        if let Some(store) = &self.store
            && let Err(error) = store.add(&hash, program)
        {
            debug!("the source of binary {hash} cannot be stored: {error}");
        }
    }

    /// The one program that is known to have made these very bytes.
    pub fn find(&self, binary: &[u8]) -> Option<Program> {
        let hash = blake3::hash(binary);
        let mut origin = lock(&self.in_process).get(&hash);
        if let Origin::Unknown = origin {
            origin = self.find_in_store(&hash);
        }

        match origin {
            Origin::One(program) => {
                debug!("binary {hash} is recorded as the program that made it");
                return Some(program);
            }
            Origin::Several => debug!("binary {hash} was made by several programs"),
            Origin::Unknown => debug!("binary {hash} has no known source"),
        }
        None
    }

    fn find_in_store(&self, hash: &Hash) -> Origin {
        let Some(store) = &self.store else { return Origin::Unknown };
        store.get(hash).unwrap_or_else(|error| {
            debug!("the source of binary {hash} cannot be read: {error}");
            Origin::Unknown
        })
    }
}

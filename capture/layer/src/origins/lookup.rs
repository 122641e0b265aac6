//! Adding and finding origins.

use super::in_process::{InProcess, Origin};
use crate::log::debug;
use crate::panics::lock;
use clreplay_format::Program;
use std::sync::Mutex;

#[derive(Default)]
pub struct Origins {
    in_process: Mutex<InProcess>,
}

impl Origins {
    pub fn add(&self, binary: &[u8], program: &Program) {
        lock(&self.in_process).add(blake3::hash(binary), program);
    }

    /// The one program that is known to have made these very bytes.
    pub fn find(&self, binary: &[u8]) -> Option<Program> {
        let hash = blake3::hash(binary);
        let origin = lock(&self.in_process).get(&hash);
        match origin {
            Some(Origin::One(program)) => return Some(program),
            Some(Origin::Several) => debug!("binary {hash} was made by several programs"),
            None => debug!("binary {hash} has no known source"),
        }
        None
    }
}

//! `--max-size`, which all the processes of a session share.

use clreplay_protocol::{Counter, Session};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

/// The bytes that a session's captures may take on disk.
pub struct SizeBudget {
    session: Session,
    limit: u64,
    refused: AtomicBool,
}

impl SizeBudget {
    pub fn new(session: Session, limit: u64) -> Self {
        Self { session, limit, refused: AtomicBool::new(false) }
    }

    /// Agrees to some more bytes, or says why not.
    pub fn charge(&self, bytes: u64) -> Result<(), String> {
        let used = self.session.add(Counter::Bytes, bytes).map_err(|error| error.to_string())?;
        if used + bytes > self.limit {
            self.refused.store(true, SeqCst);
            return Err("--max-size is reached".into());
        }
        Ok(())
    }

    /// Whether a charge has passed the limit. The store's error cannot tell, since it holds only text.
    pub fn has_refused(&self) -> bool {
        self.refused.load(SeqCst)
    }
}

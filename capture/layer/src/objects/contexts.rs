//! Keeps a context usable while it has queues. Some drivers refuse its handle once the application has released it,
//! and go on running kernels in it.

use super::registry::Registry;
use crate::boundary::context::{self, OwnedContext};
use crate::boundary::types::Handle;
use crate::panics::lock;
use std::collections::BTreeMap;
use std::sync::Mutex;

/// The application's live queues.
pub static QUEUES: Registry<ContextUser> = Registry::new();
static IN_USE: Mutex<BTreeMap<Handle, Usage>> = Mutex::new(BTreeMap::new());

#[derive(Default)]
struct Usage {
    users: usize,
    /// The application's last reference, once it has given that up.
    inherited: Option<OwnedContext>,
}

/// Something that needs a context's handle. It adds no reference, so the application sees none.
pub struct ContextUser(Handle);

impl ContextUser {
    pub fn new(context: Handle) -> Self {
        lock(&IN_USE).entry(context).or_default().users += 1;
        Self(context)
    }
}

impl Drop for ContextUser {
    fn drop(&mut self) {
        let mut in_use = lock(&IN_USE);
        let Some(usage) = in_use.get_mut(&self.0) else { return };
        usage.users -= 1;
        let ended = if usage.users == 0 { in_use.remove(&self.0) } else { None };

        // Releasing the context calls the driver, so the lock must be free by then.
        drop(in_use);
        drop(ended);
    }
}

/// Takes over a reference that the application is releasing, if it is the last one and the context still has users.
/// Says whether it did.
pub fn inherit(context: Handle) -> bool {
    let is_needed = lock(&IN_USE).contains_key(&context);
    if !is_needed || !context::has_one_reference(context) {
        return false;
    }

    match lock(&IN_USE).get_mut(&context) {
        Some(usage) if usage.inherited.is_none() => {
            usage.inherited = Some(OwnedContext::adopt(context));
            true
        }
        _ => false,
    }
}

//! Events: what the host has yet to do, and the events that stand in for a kernel's own.

use crate::boundary::{Handle, driver::Owned};
use crate::registry::Registry;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

/// Counts user events that are not complete and callbacks that have not returned. While there are any, a
/// dispatch may depend on the very thread that enqueues it, so that thread must not wait for it.
static HOST_DUTIES: AtomicUsize = AtomicUsize::new(0);
static USER_EVENTS: Registry<()> = Registry::new();

/// For each marker that the application holds in place of a kernel's event, that event.
static STAND_INS: Registry<Owned> = Registry::new();
static ANY_STAND_IN: AtomicBool = AtomicBool::new(false);

pub fn host_has_duties() -> bool {
    HOST_DUTIES.load(SeqCst) > 0
}

pub fn duty_begins() {
    HOST_DUTIES.fetch_add(1, SeqCst);
}

pub fn duty_ends() {
    HOST_DUTIES.fetch_sub(1, SeqCst);
}

pub fn user_event_created(event: Handle) {
    duty_begins();
    USER_EVENTS.insert(event, ());
}

pub fn user_event_completed(event: Handle) {
    USER_EVENTS.release(event).inspect(|()| duty_ends());
}

pub fn stand_in(marker: Handle, real: Owned) {
    ANY_STAND_IN.store(true, SeqCst);
    STAND_INS.insert(marker, real);
}

fn stand_ins() -> Option<&'static Registry<Owned>> {
    ANY_STAND_IN.load(SeqCst).then_some(&STAND_INS)
}

/// The event whose command type and times the application expects.
pub fn real_event(event: Handle) -> Handle {
    stand_ins().and_then(|all| all.with(event, |real| real.handle())).unwrap_or(event)
}

pub fn retained(event: Handle) {
    stand_ins().inspect(|all| all.retain(event));
}

pub fn releasing(event: Handle) {
    stand_ins().and_then(|all| all.release(event));
}

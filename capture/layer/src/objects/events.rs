//! Events: what the host has yet to do, and the markers that the application holds as substitutes for kernels' events.

use super::registry::Registry;
use crate::boundary::event::OwnedEvent;
use crate::boundary::types::Handle;
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

/// The user events that are not complete, and the callbacks that have not returned. While there are any, a dispatch
/// may depend on the very thread that enqueues it.
static PENDING_USER_EVENTS: AtomicUsize = AtomicUsize::new(0);
static PENDING_CALLBACKS: AtomicUsize = AtomicUsize::new(0);
static USER_EVENTS: Registry<()> = Registry::new();

/// For each marker that the application holds in place of a kernel's event, that event.
static SUBSTITUTES: Registry<OwnedEvent> = Registry::new();
/// Spares most applications the registry's lock.
static ANY_SUBSTITUTE: AtomicBool = AtomicBool::new(false);

pub fn any_user_event_pending() -> bool {
    PENDING_USER_EVENTS.load(SeqCst) > 0
}

pub fn any_callback_pending() -> bool {
    PENDING_CALLBACKS.load(SeqCst) > 0
}

pub fn callback_set() {
    PENDING_CALLBACKS.fetch_add(1, SeqCst);
}

pub fn callback_ended() {
    PENDING_CALLBACKS.fetch_sub(1, SeqCst);
}

pub fn user_event_created(event: Handle) {
    PENDING_USER_EVENTS.fetch_add(1, SeqCst);
    USER_EVENTS.insert(event, ());
}

pub fn user_event_completed(event: Handle) {
    if USER_EVENTS.release(event).is_some() {
        PENDING_USER_EVENTS.fetch_sub(1, SeqCst);
    }
}

pub fn substitute(marker: Handle, real: OwnedEvent) {
    ANY_SUBSTITUTE.store(true, SeqCst);
    SUBSTITUTES.insert(marker, real);
}

/// The event whose command type and times the application expects.
pub fn real_event(event: Handle) -> Handle {
    if !ANY_SUBSTITUTE.load(SeqCst) {
        return event;
    }
    SUBSTITUTES.with(event, |real| real.handle()).unwrap_or(event)
}

pub fn retained(event: Handle) {
    if ANY_SUBSTITUTE.load(SeqCst) {
        SUBSTITUTES.retain(event);
    }
}

pub fn releasing(event: Handle) {
    if ANY_SUBSTITUTE.load(SeqCst) {
        SUBSTITUTES.release(event);
    }
}

/// One reference to an event that was meant for the application, and so may be a substitute. It is released on drop.
pub struct ApplicationEvent(pub Handle);

impl ApplicationEvent {
    /// Gives the reference away.
    pub fn hand_over(self) -> Handle {
        ManuallyDrop::new(self).0
    }
}

impl Drop for ApplicationEvent {
    fn drop(&mut self) {
        releasing(self.0);
        drop(OwnedEvent::adopt(self.0));
    }
}

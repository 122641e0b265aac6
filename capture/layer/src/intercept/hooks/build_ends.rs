//! Learns how a build ends, which with a callback may be before or after its call returns.

use crate::boundary::types::{Callback, Handle, VoidPointer};
use crate::panics::{catch_panic, lock};
use crate::recording::checking::builds::Attempt;
use opencl_sys::CL_SUCCESS;
use std::sync::{Arc, Mutex};

pub type BuildCallback = unsafe extern "C" fn(Handle, VoidPointer);

/// A call that builds, compiles or links, with the application's callback.
pub struct BuildCall {
    /// Whichever learns of the end first takes it.
    attempt: Mutex<Option<Attempt>>,
    notify: Callback,
    data: usize,
}

impl BuildCall {
    pub fn new(attempt: Option<Attempt>, notify: Callback, data: VoidPointer) -> Arc<Self> {
        Arc::new(Self { attempt: Mutex::new(attempt), notify, data: data as usize })
    }

    /// The callback and its data to give to the driver.
    pub fn callback(self: &Arc<Self>) -> (Callback, VoidPointer) {
        if self.notify == 0 {
            return (0, self.data as VoidPointer);
        }
        // It is never freed: drivers differ on whether they call after a rejection, and on how often.
        (relay as BuildCallback as Callback, Arc::into_raw(Arc::clone(self)) as VoidPointer)
    }

    pub fn returned(&self, program: Handle, status: i32) {
        let has_ended = self.notify == 0 || status != CL_SUCCESS;
        if has_ended && let Some(attempt) = self.take() {
            catch_panic(|| attempt.end(program, status));
        }
    }

    fn take(&self) -> Option<Attempt> {
        lock(&self.attempt).take()
    }
}

unsafe extern "C" fn relay(program: Handle, call: VoidPointer) {
    let call = &*call.cast_const().cast::<BuildCall>();
    if let Some(attempt) = call.take() {
        catch_panic(|| attempt.end_in_callback(program));
    }

    let notify = std::mem::transmute::<Callback, BuildCallback>(call.notify);
    notify(program, call.data as VoidPointer);
}

//! A gate that becomes a user event only if something has to wait behind it. With some 500 of those pending, each
//! command takes NVIDIA's driver 20 ms.

use crate::boundary::event::{Gate, OwnedEvent};
use crate::boundary::types::Handle;
use crate::error::Result;
use crate::panics::lock;
use std::sync::{Arc, Mutex};

#[derive(Default)]
struct State {
    is_open: bool,
    gate: Option<Gate>,
}

/// The application's side.
pub struct LazyGate {
    context: Handle,
    state: Arc<Mutex<State>>,
}

/// The recording's side, which opens the gate when it is dropped.
pub struct Opener(Arc<Mutex<State>>);

impl LazyGate {
    pub fn new(context: Handle) -> (Self, Opener) {
        let state = Arc::default();
        (Self { context, state: Arc::clone(&state) }, Opener(state))
    }

    /// The event to wait for. None if the gate is open.
    pub fn event(&self) -> Result<Option<OwnedEvent>> {
        let mut state = lock(&self.state);
        if !state.is_open && state.gate.is_none() {
            state.gate = Some(Gate::new(self.context)?);
        }
        Ok(state.gate.as_ref().map(Gate::event))
    }
}

impl Drop for Opener {
    fn drop(&mut self) {
        let mut state = lock(&self.0);
        state.is_open = true;
        let gate = state.gate.take();
        // A driver may run commands inside the call that completes the event.
        drop(state);
        drop(gate);
    }
}

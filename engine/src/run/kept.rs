//! What a pass has made of the last programs, since the next dispatch is likely to have one of them too.

use clreplay_format::Dispatch;
use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt::Debug;
use std::rc::Rc;

const MOST_KEPT: usize = 64;

pub(crate) struct Kept<T>(RefCell<HashMap<String, Rc<T>>>);

impl<T> Default for Kept<T> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<T> Kept<T> {
    /// `settings` are all that `make` depends on, beside the dispatch's program and the names of its kernels.
    pub(crate) fn get_or_make<E>(
        &self,
        dispatch: &Dispatch,
        settings: impl Debug,
        make: impl FnOnce() -> Result<T, E>,
    ) -> Result<Rc<T>, E> {
        let kernels: Vec<_> = dispatch.launches().map(|launch| &launch.kernel).collect();
        self.by_key(format!("{} {kernels:?} {settings:?}", dispatch.program.identity()), make)
    }

    pub(super) fn clear(&self) {
        self.0.borrow_mut().clear();
    }

    /// `key` tells all that `make` depends on.
    pub(super) fn by_key<E>(&self, key: String, make: impl FnOnce() -> Result<T, E>) -> Result<Rc<T>, E> {
        if let Some(known) = self.0.borrow().get(&key) {
            return Ok(Rc::clone(known));
        }

        let made = Rc::new(make()?);
        let mut kept = self.0.borrow_mut();
        if kept.len() >= MOST_KEPT {
            kept.clear();
        }
        kept.insert(key, Rc::clone(&made));
        Ok(made)
    }
}

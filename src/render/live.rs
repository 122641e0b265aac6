//! Prints results as they come.

use crate::console;
use clreplay_engine::{Progress, Warning};

/// Prints each warning about the run, and hands each result to a function.
pub struct Live<F>(pub F);

impl<T, F: FnMut(&T)> Progress<T> for Live<F> {
    fn finished(&mut self, result: &T) {
        self.0(result);
    }

    fn warning(&mut self, warning: &Warning) {
        console::warning(warning);
    }
}

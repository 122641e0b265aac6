//! State that a forked child does not share with its parent.

use std::process;
use std::sync::OnceLock;

/// One value for each process. A child starts with a new one, since its parent's may be locked for good, by a thread
/// that the child does not have.
pub struct PerProcess<T>(OnceLock<Box<Generation<T>>>);

struct Generation<T> {
    process: u32,
    value: T,
    descendants: PerProcess<T>,
}

impl<T> PerProcess<T> {
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }
}

impl<T> Default for PerProcess<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Default> PerProcess<T> {
    pub fn get(&self) -> &T {
        self.of(process::id())
    }

    fn of(&self, process: u32) -> &T {
        match self.0.get() {
            Some(generation) if generation.process == process => &generation.value,
            Some(ancestor) => ancestor.descendants.of(process),
            None => {
                // It is made first, as a fork in the middle of `get_or_init` would leave the child waiting.
                let generation = Box::new(Generation { process, value: T::default(), descendants: Self::new() });
                let _ = self.0.set(generation);
                self.of(process)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::Mutex;

    #[test]
    fn a_child_gets_a_new_value_while_its_parents_is_locked() {
        let state = PerProcess::<Mutex<u8>>::new();
        let mut parents = state.of(1).lock().unwrap();
        *parents = 7;

        *state.of(2).try_lock().unwrap() += 1;
        assert_eq!(*state.of(2).try_lock().unwrap(), 1);
    }
}

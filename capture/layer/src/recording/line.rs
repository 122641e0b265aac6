//! Threads that wait for one thing, in the order in which they came. Only the first is ever woken, so a crowd costs no
//! more than one.

use crate::os::sanitizers::show_hand_over;
use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

#[derive(Default)]
pub struct Line(Mutex<State>);

#[derive(Default)]
struct State {
    bells: VecDeque<Arc<Condvar>>,
    last_move: Option<Instant>,
}

impl State {
    fn wake_first(&self) {
        if let Some(first) = self.bells.front() {
            first.notify_one();
        }
    }
}

impl Line {
    fn state(&self) -> MutexGuard<'_, State> {
        let state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        show_hand_over();
        state
    }

    pub fn join(&self) -> Place<'_> {
        let bell = Arc::default();
        self.state().bells.push_back(Arc::clone(&bell));
        Place { line: self, bell, joined: Instant::now() }
    }

    /// Tells the line that what it waits for is free.
    pub fn advance(&self) {
        let mut state = self.state();
        state.last_move = Some(Instant::now());
        state.wake_first();
    }
}

/// One thread's place, which it gives up on drop.
pub struct Place<'a> {
    line: &'a Line,
    bell: Arc<Condvar>,
    joined: Instant,
}

impl Place<'_> {
    /// Waits until it is first and `take` succeeds, or until the line has stood still for `patience`. Says whether it
    /// was the former.
    pub fn wait(&self, patience: Duration, mut take: impl FnMut() -> bool) -> bool {
        let mut state = self.line.state();
        loop {
            let mut left = Duration::MAX;
            if Arc::ptr_eq(&state.bells[0], &self.bell) {
                if take() {
                    return true;
                }
                let still_since = self.joined.max(state.last_move.unwrap_or(self.joined));
                left = patience.saturating_sub(still_since.elapsed());
            }
            if left.is_zero() {
                return false;
            }
            (state, _) = self.bell.wait_timeout(state, left).unwrap_or_else(PoisonError::into_inner);
            show_hand_over();
        }
    }
}

impl Drop for Place<'_> {
    fn drop(&mut self) {
        let mut state = self.line.state();
        state.bells.retain(|bell| !Arc::ptr_eq(bell, &self.bell));
        state.wake_first();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::thread;

    #[test]
    fn threads_pass_in_the_order_in_which_they_came() {
        let line = Line::default();
        let passed = Mutex::new(Vec::new());
        let places: Vec<_> = (0..20).map(|_| line.join()).collect();

        thread::scope(|scope| {
            for (number, place) in places.into_iter().enumerate().rev() {
                let passed = &passed;
                scope.spawn(move || {
                    assert!(place.wait(Duration::MAX, || true));
                    passed.lock().unwrap().push(number);
                });
            }
        });
        assert_eq!(passed.into_inner().unwrap(), Vec::from_iter(0..20));
    }

    #[test]
    fn only_the_first_can_run_out_of_patience() {
        let line = Line::default();
        let [first, second] = [line.join(), line.join()];

        thread::scope(|scope| {
            let behind = scope.spawn(|| second.wait(Duration::ZERO, || true));
            assert!(!first.wait(Duration::ZERO, || false));
            drop(first);
            assert!(behind.join().unwrap());
        });
    }
}

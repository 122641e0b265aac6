//! Makes a wrapper that stands for one platform's extension function.

use crate::boundary::types::VoidPointer;
use crate::recording::recorder::with_recorder;
use std::sync::atomic::{AtomicUsize, Ordering};

/// The most platforms that may offer one function. A wrapper has no way to learn which platform's function it stands
/// for, so each gets a copy of its own.
pub const PLATFORMS: usize = 6;

/// The real function behind each copy of one wrapper.
pub struct RealFunctions([AtomicUsize; PLATFORMS]);

impl RealFunctions {
    pub const fn new() -> Self {
        Self([const { AtomicUsize::new(0) }; PLATFORMS])
    }

    #[inline]
    pub fn get(&self, slot: usize) -> usize {
        self.0[slot].load(Ordering::Acquire)
    }

    /// The copy that leads to `address`. If all of them are taken, this fails the recording and returns `address`.
    pub fn wrap(&self, address: VoidPointer, copies: [VoidPointer; PLATFORMS]) -> VoidPointer {
        for (slot, copy) in self.0.iter().zip(copies) {
            let held = slot.compare_exchange(0, address as usize, Ordering::AcqRel, Ordering::Acquire);
            if held.is_ok() || held == Err(address as usize) {
                return copy;
            }
        }
        with_recorder(|recorder| {
            recorder.fail(format_args!("more than {PLATFORMS} platforms offer one extension function"))
        });
        address
    }
}

/// Defines a function `$find(name, address)`, which gives the wrapper for any of the functions listed.
///
/// The first parameter of each is the real function, and the others are the application's arguments.
macro_rules! wrappers {
    ($find:ident: $(fn $name:ident($real:ident, $($arg:ident: $type:ty),* $(,)?) -> $result:ty $body:block)*) => {
        pub fn $find(name: &str, address: VoidPointer) -> Option<VoidPointer> {
            use $crate::intercept::extensions::wrappers::RealFunctions;
            match name {
                $(stringify!($name) => {
                    type Function = unsafe extern "C" fn($($type),*) -> $result;
                    static REAL: RealFunctions = RealFunctions::new();

                    #[inline(never)]
                    unsafe fn body($real: Function, $($arg: $type),*) -> $result $body

                    unsafe extern "C" fn copy<const SLOT: usize>($($arg: $type),*) -> $result {
                        body(std::mem::transmute::<usize, Function>(REAL.get(SLOT)), $($arg),*)
                    }

                    let copies = [copy::<0>, copy::<1>, copy::<2>, copy::<3>, copy::<4>, copy::<5>];
                    Some(REAL.wrap(address, copies.map(|copy: Function| copy as VoidPointer)))
                })*
                _ => None,
            }
        }
    };
}
pub(super) use wrappers;

//! Makes a wrapper that stands for the function at one address.
//!
//! A function cannot learn which address it was handed out for, so each address gets an entry point of its own.

use crate::boundary::types::VoidPointer;
use crate::recording::recorder::with_recorder;
use std::sync::OnceLock;

const ROW: usize = 16;
const ROWS: usize = 32;

static WRAPPERS: [OnceLock<Wrapper>; ROWS * ROW] = [const { OnceLock::new() }; ROWS * ROW];

/// A function that the application has fetched.
pub struct Wrapper {
    pub name: String,
    pub real: usize,
    /// Its place in the dispatch table, once a function of that has been called.
    pub entry: OnceLock<usize>,
    body: Body,
}

/// More words than any function takes. Those past a function's own arguments mean nothing, and it never sees them.
pub type Args = [usize; 16];
/// What runs in place of a function.
pub type Body = unsafe fn(&'static Wrapper, &Args) -> usize;

macro_rules! calling_convention {
    ($($arg:ident)*) => {
        type Function = unsafe extern "C" fn($($arg: usize),*) -> usize;

        /// Calls any function of OpenCL.
        pub unsafe fn call(function: usize, args: &Args) -> usize {
            let [$($arg),*] = *args;
            std::mem::transmute::<usize, Function>(function)($($arg),*)
        }

        unsafe extern "C" fn entry<const R: usize, const C: usize>($($arg: usize),*) -> usize {
            run(R * ROW + C, &[$($arg),*])
        }
    };
}
calling_convention!(a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 a10 a11 a12 a13 a14 a15);

#[inline(never)]
unsafe fn run(index: usize, args: &Args) -> usize {
    let wrapper = WRAPPERS[index].get().expect("an entry is handed out with its wrapper");
    (wrapper.body)(wrapper, args)
}

const fn row<const R: usize>() -> [Function; ROW] {
    macro_rules! entries {
        ($($column:literal)*) => { [$(entry::<R, $column>),*] };
    }
    entries!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
}

macro_rules! rows {
    ($($row:literal)*) => { [$(row::<$row>()),*] };
}
static ENTRIES: [[Function; ROW]; ROWS] =
    rows!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31);

/// The entry that leads to `body`. If all of them are taken, this fails the recording and returns `address`.
pub fn wrap(name: &str, address: VoidPointer, body: Body) -> VoidPointer {
    let real = address as usize;
    for (slot, &entry) in WRAPPERS.iter().zip(ENTRIES.as_flattened()) {
        let wrapper = slot.get_or_init(|| Wrapper { name: name.into(), real, entry: OnceLock::new(), body });
        if wrapper.real == real && wrapper.name == name {
            return entry as VoidPointer;
        }
    }

    let most = WRAPPERS.len();
    with_recorder(|recorder| recorder.fail(format_args!("the application fetches more than {most} functions")));
    address
}

/// Defines a function `$find(name)`, which gives the body for any of the functions listed.
///
/// The first parameter of each is the real function, and the others are the application's arguments.
macro_rules! wrappers {
    ($find:ident: $(fn $name:ident($real:ident, $($arg:ident: $type:ty),* $(,)?) -> $result:ty $body:block)*) => {
        pub fn $find(name: &str) -> Option<$crate::intercept::extensions::wrappers::Body> {
            use $crate::intercept::extensions::wrappers::{Args, Wrapper};
            match name {
                $(stringify!($name) => {
                    type Function = unsafe extern "C" fn($($type),*) -> $result;

                    unsafe fn typed($real: Function, $($arg: $type),*) -> $result $body

                    unsafe fn body(wrapper: &Wrapper, args: &Args) -> usize {
                        let [$($arg,)* ..] = *args;
                        typed(std::mem::transmute::<usize, Function>(wrapper.real), $($arg as _),*) as _
                    }
                    Some(body)
                })*
                _ => None,
            }
        }
    };
}
pub(super) use wrappers;

//! Takes over the functions of the application's OpenCL loader, however and whenever that is loaded.
//!
//! The jumps lie in the loader's own code, so imports, delayed imports and `GetProcAddress` all lead to them.

use super::libraries::{self, Change, keep_loaded};
use super::{detour, exports, shared_page};
use clreplay_protocol::injection::is_named_like_a_loader;
use std::ffi::CStr;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

/// The name of each function, with the address of what stands in for it.
static SUBSTITUTES: OnceLock<(&[&CStr], Vec<usize>)> = OnceLock::new();
static TAKEN_OVER: Mutex<Option<Loader>> = Mutex::new(None);

/// The library that the application's calls would have reached without us.
#[derive(Clone)]
pub struct Loader {
    base: usize,
    functions: Vec<Function>,
}

#[derive(Clone, Copy)]
struct Function {
    name: &'static CStr,
    exported: usize,
    /// An address that runs it without the detour.
    original: usize,
}

impl Loader {
    /// The loader that has been taken over, which then stays loaded.
    pub fn find(_asked_for: Option<usize>) -> Option<Self> {
        let loader = taken_over().clone()?;
        keep_loaded(&[loader.base]);
        Some(loader)
    }

    /// The address of a function, or zero if the loader has none of that name.
    pub fn symbol(&self, name: &CStr) -> usize {
        self.functions.iter().find(|function| function.name == name).map_or(0, |function| function.original)
    }

    /// An address inside the library.
    pub fn location(&self) -> usize {
        self.base
    }

    fn take_over(&mut self) -> Result<(), String> {
        let (names, substitutes) = SUBSTITUTES.get().expect("they come before the first library");
        // SAFETY: the system has told us of this library.
        let addresses = unsafe { exports::addresses_of(self.base, names) };

        for (index, &exported) in addresses.iter().enumerate() {
            // A linker may fold functions that do the same, such as nothing. No call tells which of them was meant.
            let is_folded = addresses.iter().filter(|&&other| other == exported).count() > 1;
            if exported != 0 && !is_folded {
                let name = names[index];
                // SAFETY: as the caller of `stand_in_for_it` has promised.
                let original = unsafe { detour::prepare(exported, substitutes[index]) };
                let original = original.map_err(|cause| format!("{name:?}: {cause}"))?;
                self.functions.push(Function { name, exported, original });
            }
        }
        detour::activate()
    }

    fn give_back(&self) {
        detour::remove(&self.functions.iter().map(|function| function.exported).collect::<Vec<_>>());
    }
}

fn taken_over() -> MutexGuard<'static, Option<Loader>> {
    TAKEN_OVER.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Leads the calls to the process's first loader to the substitutes, from now on.
///
/// # Safety
/// Each substitute must have the type of the function with its name.
pub unsafe fn stand_in_for_it(names: &'static [&CStr], substitutes: &[usize]) -> Result<(), String> {
    SUBSTITUTES.get_or_init(|| (names, substitutes.into()));
    libraries::watch(note_change)
}

fn note_change(change: Change, base: usize, name: &str) {
    if !is_named_like_a_loader(name) {
        return;
    }
    let mut taken_over = taken_over();
    if change == Change::Unloading {
        // The application has only looked whether there is one, and may load it again.
        if let Some(loader) = taken_over.take_if(|loader| loader.base == base) {
            loader.give_back();
        }
    } else if taken_over.is_none() {
        let mut loader = Loader { base, functions: Vec::new() };
        match loader.take_over() {
            Ok(()) if loader.functions.is_empty() => {}
            Ok(()) => *taken_over = Some(loader),
            Err(cause) => {
                loader.give_back();
                shared_page::raise_alarm(&format!("cannot get into {name}: {cause}"));
            }
        }
    }
}

/// Whether a call to this address goes to the stand-in, as the loader exports it.
pub fn leads_to_the_stand_in(address: usize) -> bool {
    taken_over().iter().flat_map(|loader| &loader.functions).any(|function| function.exported == address)
}

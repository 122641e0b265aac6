//! Takes over the functions of the application's OpenCL loader, however and whenever that is loaded.
//!
//! The jumps lie in the loader's own code, so imports, delayed imports and `GetProcAddress` all lead to them.

use super::libraries::{self, Change, keep_loaded};
use super::{detour, exports, shared_page};
use clreplay_protocol::injection::{LAYER_FILE, is_named_like_a_loader};
use std::ffi::CStr;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

/// For the first loader of the process, and for a second.
static SUBSTITUTES: OnceLock<[Substitutes; 2]> = OnceLock::new();
static TAKEN_OVER: Mutex<[Option<Loader>; 2]> = Mutex::new([None, None]);

/// What stands in for some functions of a loader.
pub struct Substitutes {
    pub names: &'static [&'static CStr],
    pub addresses: Vec<usize>,
}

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
        let loader = taken_over()[0].clone()?;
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

    fn take_over(&mut self, substitutes: &Substitutes) -> Result<(), String> {
        let names = substitutes.names;
        // SAFETY: the system has told us of this library.
        let addresses = unsafe { exports::addresses_of(self.base, names) };

        for (index, &exported) in addresses.iter().enumerate() {
            // A linker may fold functions that do the same, such as nothing. No call tells which of them was meant.
            let is_folded = addresses.iter().filter(|&&other| other == exported).count() > 1;
            if exported != 0 && !is_folded {
                let name = names[index];
                // SAFETY: as the caller of `stand_in_for_them` has promised.
                let original = unsafe { detour::prepare(exported, substitutes.addresses[index]) };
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

fn taken_over() -> MutexGuard<'static, [Option<Loader>; 2]> {
    TAKEN_OVER.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Leads the calls to the process's first two loaders to the substitutes, from now on.
///
/// # Safety
/// Each substitute must have the type of the function with its name.
pub unsafe fn stand_in_for_them(substitutes: [Substitutes; 2]) -> Result<(), String> {
    SUBSTITUTES.get_or_init(|| substitutes);
    libraries::watch(note_change)
}

fn note_change(change: Change, base: usize, name: &str) {
    if !is_named_like_a_loader(name) {
        return;
    }
    let mut taken_over = taken_over();
    if change == Change::Unloading {
        // The application has only looked whether there is one, and may load it again.
        for loader in taken_over.iter_mut().filter_map(|place| place.take_if(|loader| loader.base == base)) {
            loader.give_back();
        }
        return;
    }

    let Some(place) = taken_over.iter().position(Option::is_none) else { return };
    let mut loader = Loader { base, functions: Vec::new() };
    match loader.take_over(&SUBSTITUTES.get().expect("they come before the first library")[place]) {
        Ok(()) if loader.functions.is_empty() => {}
        Ok(()) => taken_over[place] = Some(loader),
        Err(cause) => {
            loader.give_back();
            shared_page::raise_alarm(&format!("cannot get into {name}: {cause}"));
        }
    }
}

/// The address of a function of the second loader, without its detour. Zero if it has none.
pub fn in_second_loader(name: &CStr) -> usize {
    taken_over()[1].as_ref().map_or(0, |loader| loader.symbol(name))
}

/// Whether a call to this address goes to the stand-in, as the first loader exports it.
pub fn leads_to_the_stand_in(address: usize) -> bool {
    taken_over()[0].iter().flat_map(|loader| &loader.functions).any(|function| function.exported == address)
}

/// Whether a loader has loaded a driver, which it does at its first call.
pub fn has_been_used() -> bool {
    let is_a_driver = |(base, name): &(usize, String)| {
        // SAFETY: the library is loaded.
        let is_one_by_its_exports = unsafe { exports::addresses_of(*base, &[c"clGetExtensionFunctionAddress"]) } != [0];
        // CUDA's library may export that too, and applications import it.
        let is_another = is_named_like_a_loader(name) || [LAYER_FILE, "nvcuda.dll"].contains(&&*name.to_lowercase());
        is_one_by_its_exports && !is_another
    };
    let has_a_loader = taken_over()[0].is_some();
    has_a_loader && libraries::loaded().iter().any(is_a_driver)
}

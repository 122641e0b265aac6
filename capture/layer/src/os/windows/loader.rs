//! Takes over the functions of the application's OpenCL loader, however and whenever that is loaded.
//!
//! The jumps lie in the loader's own code, so imports, delayed imports and `GetProcAddress` all lead to them.

use super::libraries::{self, Change, keep_loaded};
use super::{detour, exports, shared_page};
use clreplay_protocol::injection::{LAYER_FILE, is_named_like_a_loader};
use std::collections::BTreeMap;
use std::ffi::CStr;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

static SUBSTITUTES: OnceLock<Substitutes> = OnceLock::new();
/// The loaders of the process. Each has the first place that was free when it came.
static TAKEN_OVER: Mutex<BTreeMap<usize, Loader>> = Mutex::new(BTreeMap::new());

/// What stands in for the functions of loaders.
pub struct Substitutes {
    pub names: &'static [&'static CStr],
    /// For the loader at each place, an address for each name. Zero leaves the function alone.
    pub addresses: Vec<Vec<usize>>,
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
        let loader = taken_over().get(&0)?.clone();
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

    /// Leads each of the functions at `addresses` to its substitute.
    fn take_over(&mut self, names: &[&'static CStr], addresses: &[usize], substitutes: &[usize]) -> Result<(), String> {
        for (index, &exported) in addresses.iter().enumerate() {
            // A linker may fold functions that do the same, such as nothing. No call tells which of them was meant.
            let is_folded = addresses.iter().filter(|&&other| other == exported).count() > 1;
            if exported != 0 && substitutes[index] != 0 && !is_folded {
                let name = names[index];
                // SAFETY: as the caller of `stand_in_for_them` has promised.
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

fn taken_over() -> MutexGuard<'static, BTreeMap<usize, Loader>> {
    TAKEN_OVER.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Leads the calls to the process's loaders to the substitutes, from now on.
///
/// # Safety
/// Each substitute must have the type of the function with its name.
pub unsafe fn stand_in_for_them(substitutes: Substitutes) -> Result<(), String> {
    SUBSTITUTES.get_or_init(|| substitutes);
    libraries::watch(note_change)
}

fn note_change(change: Change, base: usize, name: &str) {
    if !is_named_like_a_loader(name) {
        return;
    }
    if change == Change::Unloading {
        let_go(base);
    } else if let Err(cause) = take_in(base) {
        shared_page::raise_alarm(&format!("cannot get into {name}: {cause}"));
    }
}

/// The application has only looked whether there is a loader, and may load it again.
fn let_go(base: usize) {
    let mut taken_over = taken_over();
    if let Some((&place, loader)) = taken_over.iter().find(|(_, loader)| loader.base == base) {
        loader.give_back();
        taken_over.remove(&place);
    }
}

fn take_in(base: usize) -> Result<(), String> {
    let Substitutes { names, addresses: substitutes } = SUBSTITUTES.get().expect("they come before the first library");
    // SAFETY: the system has told us of this library.
    let addresses = unsafe { exports::addresses_of(base, names) };
    // Intel's compiler, for one, has only the name of a loader.
    if addresses.iter().all(|&address| address == 0) {
        return Ok(());
    }

    let mut taken_over = taken_over();
    let free_place = (0..substitutes.len()).find(|place| !taken_over.contains_key(place));
    let place = free_place.ok_or_else(|| format!("{} loaders are there already", substitutes.len()))?;
    let mut loader = Loader { base, functions: Vec::new() };
    loader.take_over(names, &addresses, &substitutes[place]).inspect_err(|_| loader.give_back())?;
    taken_over.insert(place, loader);
    Ok(())
}

/// The address that runs a function of the loader at some place without its detour. Zero if it has no detour.
pub fn original_in(place: usize, name: &CStr) -> usize {
    taken_over().get(&place).map_or(0, |loader| loader.symbol(name))
}

/// Whether a call to this address goes to the stand-in, as the first loader exports it.
pub fn leads_to_the_stand_in(address: usize) -> bool {
    taken_over().get(&0).is_some_and(|loader| loader.functions.iter().any(|function| function.exported == address))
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
    let has_a_loader = taken_over().contains_key(&0);
    has_a_loader && libraries::loaded().iter().any(is_a_driver)
}

//! Names what a dispatch uses of the extensions that a capture cannot hold.

use crate::objects::exec_info::words_of;
use crate::objects::kernels::{KernelRecord, RawArg};
use crate::objects::memory::SAMPLERS;
use crate::objects::unmodelled;
use clreplay_format::{Arg, Binding, Param, ParamKind};

/// An argument as something that cannot be recorded, if it is. Its memory is never read, which the driver may refuse.
pub fn unmodelled_argument(kernel: &KernelRecord, index: usize, param: Option<&Param>) -> Option<Arg> {
    let what = match &kernel.args[index] {
        RawArg::Unset => format!("set with {}", kernel.unmodelled_setters.get(&index)?),
        RawArg::Pointer(pointer) => format!("a pointer to {}", unmodelled::memory_at(*pointer)?),
        RawArg::Bytes(bytes) => object_in(&kernel.args[index], param).or_else(|| pointer_in(bytes))?,
        RawArg::Size(_) => return None,
    };

    let mut arg = Arg::new(Binding::Opaque(what));
    if let Some(param) = param {
        arg.describe(param);
    }
    Some(arg)
}

fn object_in(raw: &RawArg, param: Option<&Param>) -> Option<String> {
    let handle = raw.as_handle()?;
    // A sampler may have the handle of an object whose end the layer has not seen.
    if SAMPLERS.contains(handle) || param.is_some_and(is_a_number) {
        return None;
    }
    unmodelled::object(handle)
}

/// Whether a parameter is surely no object. A vendor's type may pass for a value.
fn is_a_number(param: &Param) -> bool {
    param.kind == ParamKind::Value && !param.type_name.as_ref().is_some_and(|name| name.ends_with("_t"))
}

fn pointer_in(value: &[u8]) -> Option<String> {
    let what = words_of(value).find_map(unmodelled::memory_at)?;
    Some(format!("a value with a pointer to {what}"))
}

//! How the arguments of a baseline's launch stand to those of one of today's.

use clreplay_format::{Arg, Binding, Launch};
use std::hash::{DefaultHasher, Hash, Hasher};

/// Whether today's launch takes arguments of the same kinds, apart from by-value ones that it has gained.
pub(super) fn have_one_signature(old: &Launch, new: &Launch) -> bool {
    side_by_side(old, new).is_some_and(|mut pairs| pairs.all(|(old, new)| old.binding.kind() == new.binding.kind()))
}

/// Whether those arguments also have the same sizes and values.
pub(super) fn agree(old: &Launch, new: &Launch) -> bool {
    side_by_side(old, new).is_some_and(|mut pairs| pairs.all(|(old, new)| is_alike(&old.binding, &new.binding)))
}

/// Whether they have memory of the same sizes, whatever their values.
pub(super) fn same_memory(old: &Launch, new: &Launch) -> bool {
    let is_same = |(old, new): (&Arg, &Arg)| old.binding.view().is_none() || is_alike(&old.binding, &new.binding);
    side_by_side(old, new).is_some_and(|mut pairs| pairs.all(is_same))
}

/// A hash of the arguments of `new` that `old` has too. It is that of `old` itself if the two [`agree`].
pub(super) fn key(old: &Launch, new: &Launch) -> Option<u64> {
    let mut hasher = DefaultHasher::new();
    for (_, arg) in side_by_side(old, new)? {
        Essence::of(&arg.binding).hash(&mut hasher);
    }
    Some(hasher.finish())
}

/// The sizes of its local memory.
pub(super) fn local_sizes(launch: &Launch) -> Vec<u64> {
    let mut sizes = Vec::new();
    for arg in &launch.args {
        if let Binding::Local(size) = arg.binding {
            sizes.push(size);
        }
    }
    sizes
}

/// The names of the old arguments whose namesakes have other sizes or values.
pub(super) fn differing(old: &Launch, new: &Launch) -> Vec<String> {
    let mut names = Vec::new();
    for (index, arg) in old.args.iter().enumerate() {
        let namesake = new.args.iter().find(|other| other.name.is_some() && other.name == arg.name);
        if namesake.or(new.args.get(index)).is_none_or(|other| !is_alike(&arg.binding, &other.binding)) {
            names.push(arg.name.clone().unwrap_or(index.to_string()));
        }
    }
    names
}

/// None if they have other numbers of arguments, even without the new by-value ones.
fn side_by_side<'a>(old: &'a Launch, new: &'a Launch) -> Option<impl Iterator<Item = (&'a Arg, &'a Arg)>> {
    let has_more = new.args.len() > old.args.len();
    let is_gained = move |arg: &Arg| {
        has_more && matches!(arg.binding, Binding::Value(_)) && old.args.iter().all(|other| other.name != arg.name)
    };
    let kept = new.args.iter().filter(move |arg| !is_gained(arg));

    if kept.clone().count() != old.args.len() {
        return None;
    }
    Some(old.args.iter().zip(kept))
}

fn is_alike(old: &Binding, new: &Binding) -> bool {
    Essence::of(old) == Essence::of(new)
}

/// What counts of an argument when two launches are compared.
#[derive(PartialEq, Hash)]
enum Essence<'a> {
    /// Its size goes with the work sizes.
    Local,
    Memory(u64),
    Value(&'a [u8]),
    Described(String),
}

impl<'a> Essence<'a> {
    fn of(binding: &'a Binding) -> Self {
        match binding {
            Binding::Local(_) => Self::Local,
            Binding::Buffer(view) | Binding::Pointer(view) => Self::Memory(view.size),
            Binding::Value(bytes) => Self::Value(bytes),
            Binding::Image { image, .. } => Self::Described(format!("{image:?}")),
            other => Self::Described(format!("{other:?}")),
        }
    }
}

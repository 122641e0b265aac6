//! Which argument of one launch is which of another, when the kernel's signature may have changed between them.

use clreplay_format::{Arg, Launch, ParamKind};

/// The indices of the arguments that both launches have, in the order of the first.
///
/// Names decide. An argument without a namesake pairs with the one in its place, counted from the last that has one.
pub(crate) fn match_args(ours: &Launch, theirs: &Launch) -> Vec<[usize; 2]> {
    let namesake = |arg: &Arg| theirs.args.iter().position(|other| arg.name.is_some() && other.name == arg.name);
    let namesakes: Vec<_> = ours.args.iter().map(namesake).collect();

    let mut pairs: Vec<[usize; 2]> = Vec::new();
    let mut next_place = 0;
    for (index, arg) in ours.args.iter().enumerate() {
        let place = namesakes[index].unwrap_or(next_place);
        next_place = place + 1;
        let Some(other) = theirs.args.get(place) else { continue };

        let is_taken = pairs.iter().any(|pair| pair[1] == place);
        let is_meant = namesakes[index].is_some() || (!namesakes.contains(&Some(place)) && may_be_the_same(arg, other));
        if is_meant && !is_taken && sort_of(arg) == sort_of(other) {
            pairs.push([index, place]);
        }
    }
    pairs
}

/// Whether two arguments in one place are one. Under two names they must look alike, or else one replaced the other.
fn may_be_the_same(one: &Arg, other: &Arg) -> bool {
    if one.name.is_none() || other.name.is_none() {
        return true;
    }
    let size = |arg: &Arg| arg.binding.view().map(|view| view.size);
    let may_have_one_type = one.type_name == other.type_name || one.type_name.is_none() || other.type_name.is_none();
    may_have_one_type && size(one) == size(other)
}

/// An application may use images on one device, and buffers on another.
fn sort_of(arg: &Arg) -> ParamKind {
    match arg.binding.kind() {
        ParamKind::Image => ParamKind::Memory,
        kind => kind,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use clreplay_format::{Binding, WorkSizes};

    /// A launch with a value for each word: `name:type`, or `?` where neither is known.
    fn launch(signature: &str) -> Launch {
        let mut args = Vec::new();
        for word in signature.split(' ') {
            let (name, type_name) = word.split_once(':').map(|(name, ty)| (name.into(), ty.into())).unzip();
            args.push(Arg { name, type_name, ..Arg::new(Binding::Value(vec![0])) });
        }
        Launch { kernel: "k".into(), work: WorkSizes::default(), args, allocations: Vec::new() }
    }

    fn pairs(ours: &str, theirs: &str) -> Vec<[usize; 2]> {
        match_args(&launch(ours), &launch(theirs))
    }

    #[test]
    fn names_decide_whatever_the_order() {
        assert_eq!(pairs("a:int b:int", "new:int b:int a:int"), [[0, 2], [1, 1]]);
    }

    #[test]
    fn a_renamed_argument_is_found_behind_its_neighbour() {
        assert_eq!(pairs("a:int old:int", "extra:float a:int new:int"), [[0, 1], [1, 2]]);
    }

    #[test]
    fn another_name_with_another_type_is_another_argument() {
        assert_eq!(pairs("a:int old:int", "a:int new:float"), [[0, 0]]);
    }

    #[test]
    fn a_removed_argument_does_not_take_its_neighbours_partner() {
        assert_eq!(pairs("gone:int a:int", "a:int"), [[1, 0]]);
    }

    #[test]
    fn without_names_places_decide() {
        assert_eq!(pairs("? ? ?", "a:int b:float"), [[0, 0], [1, 1]]);
    }
}

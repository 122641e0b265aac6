//! Finding and translating stored pointers.

use super::support::*;
use crate::model::{Arg, Binding};
use crate::pointers::{Move, Translation};

fn translation() -> Translation {
    Translation::new([Move { from: 5000, to: 100, size: 10 }, Move { from: 1000, to: 9000, size: 64 }].into_iter())
}

fn words(values: &[u64]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn typed(binding: Binding, type_name: &str) -> Arg {
    Arg { type_name: Some(type_name.into()), ..Arg::new(binding) }
}

#[test]
fn a_word_in_or_just_past_an_allocation_is_translated() {
    let mut bytes = words(&[0, 999, 1000, 1064, 1065, 5003, u64::MAX]);
    translation().apply(&mut bytes);
    assert_eq!(bytes, words(&[0, 999, 9000, 9064, 1065, 103, u64::MAX]));
}

#[test]
fn the_inverse_translates_back() {
    let mut bytes = words(&[9008, 103]);
    translation().inverse().apply(&mut bytes);
    assert_eq!(bytes, words(&[1008, 5003]));
}

#[test]
fn only_a_whole_aligned_word_is_a_pointer() {
    assert!(translation().applies_to(&words(&[7, 1000])));
    assert!(!translation().applies_to(&words(&[1000])[..7]));
    assert!(!translation().applies_to(&words(&[1000 << 32, 0])));
}

#[test]
fn a_word_that_is_as_expected_stays() {
    let mut bytes = words(&[1000, 1000]);
    translation().apply_unless_equal(&mut bytes, &words(&[1000, 9000]));
    assert_eq!(bytes, words(&[1000, 9000]));
}

#[test]
fn memory_of_small_numbers_holds_no_pointers() {
    for type_name in ["float4*", "uint*", "unsigned short*", "half*", "double*"] {
        assert!(!typed(Binding::Null, type_name).may_hold_pointers(), "{type_name}");
    }
    for type_name in ["uchar*", "ulong2*", "struct node*", "void*"] {
        assert!(typed(Binding::Null, type_name).may_hold_pointers(), "{type_name}");
    }
}

#[test]
fn a_declaration_of_stored_pointers_widens_the_search() {
    let mut launch = in_memory(b"input", b"INPUT").dispatch.launch;
    launch.args[0].type_name = Some("float*".into());
    let address = typed(Binding::Value(words(&[1000])), "ulong");
    assert!(!launch.may_hold_pointers(0));
    assert!(!launch.value_may_hold_pointers(&address));

    launch.allocations[0].indirect = true;
    assert!(launch.may_hold_pointers(0));
    assert!(launch.value_may_hold_pointers(&address));
}

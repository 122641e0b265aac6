//! What a layout decides: which bytes count, what they are called, and what a record is.

use crate::inputs::{PARTICLE_SIZE, byte, floats, particles, seeded};
use clreplay_compare::{Comparison, Layout, Tolerance, compare, sort_records};
use proptest::prelude::*;

#[test]
fn no_corrupted_byte_passes_unless_it_is_padding() {
    let layout = particles();
    let expected: Vec<u8> = (0..PARTICLE_SIZE * 2 + 19).map(|index| (index * 37 + 11) as u8).collect();

    for at in 0..expected.len() {
        let is_padding = matches!(at % PARTICLE_SIZE, 1..16 | 28..32 | 38..);
        for bit in 0..8 {
            let mut actual = expected.clone();
            actual[at] ^= 1 << bit;
            assert_eq!(compare(&expected, &actual, &layout, Tolerance::default()).passes(), is_padding, "byte {at}");
        }
    }
}

#[test]
fn a_failure_is_located_across_blocks_and_windows() {
    let layout = particles();
    let expected = vec![0; PARTICLE_SIZE * 10_000];
    let mut actual = expected.clone();
    actual[PARTICLE_SIZE * 9_017 + 21] = 1;

    let mut comparison = Comparison::new(&layout, Tolerance::default());
    let window = PARTICLE_SIZE * 4_000;
    for (expected, actual) in expected.chunks(window).zip(actual.chunks(window)) {
        comparison.feed(expected, actual);
    }

    assert_eq!(layout.place(comparison.first_failures[0].offset), "[9017].vel.y");
    assert_eq!(comparison.total().numbers, 7 * 10_000);
}

#[test]
fn an_element_of_a_grid_is_named_by_row_and_column() {
    let grid = Layout { shape: vec![4, 10], ..floats() };
    assert_eq!(grid.place(4 * 23), "[2][3]");
}

#[test]
fn a_pixel_is_named_by_its_coordinates() {
    let image = Layout { shape: vec![4, 10], image: true, ..floats() };
    assert_eq!(image.place(4 * 23), "(3, 2)");
}

/// Some particles, and the same ones in another order.
fn shuffled_particles() -> impl Strategy<Value = (Vec<u8>, Vec<u8>)> {
    let records = prop::collection::vec(prop::collection::vec(byte(), PARTICLE_SIZE), 1..20);
    let both_orders = records.prop_flat_map(|records| (Just(records.clone()), Just(records).prop_shuffle()));
    both_orders.prop_map(|(records, shuffled)| (records.concat(), shuffled.concat()))
}

fn same_when_sorted(expected: &[u8], actual: &[u8]) -> bool {
    let layout = particles();
    let expected = sort_records(expected, &layout);
    let actual = sort_records(actual, &layout);
    compare(&expected, &actual, &layout, Tolerance::default()).passes()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn sorting_forgets_the_order_and_nothing_else((records, mut shuffled) in shuffled_particles()) {
        prop_assert!(same_when_sorted(&records, &shuffled));

        shuffled[33] ^= 1;
        prop_assert!(!same_when_sorted(&records, &shuffled));
    }
}

//! How fast buffers are compared by tolerance when all their elements differ.

use crate::runner::median;
use clreplay_compare::{Layout, Tolerance, Type, compare};
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::hint::black_box;
use std::time::Instant;

const BUFFER_SIZE: usize = 128 << 20;
const RUNS: usize = 9;
/// The name of each type, and the size of its scalars.
const TYPES: [(&str, usize); 4] = [("float", 4), ("float3", 4), ("double", 8), ("half", 2)];

pub fn measure() {
    let one_core = ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    println!("\ncomparing by tolerance when all differ, in GB/s of each buffer on one core");
    println!("  {:20}{:>12}{:>12}", "", "by 1 ULP", "unrelated");

    for (name, scalar_size) in TYPES {
        let layout = Layout::flat(Type::builtin(name).unwrap());
        let mut random = fastrand::Rng::with_seed(1);
        let expected = normal_numbers(&mut random, scalar_size);
        let unrelated = normal_numbers(&mut random, scalar_size);
        let near = off_by_one_ulp(&expected, scalar_size);

        let near_speed = speed(&one_core, &layout, &expected, &near, true);
        let unrelated_speed = speed(&one_core, &layout, &expected, &unrelated, false);
        println!("  {name:20}{near_speed:>12.1}{unrelated_speed:>12.1}");
    }
}

fn normal_numbers(random: &mut fastrand::Rng, scalar_size: usize) -> Vec<u8> {
    let mut bytes = vec![0; BUFFER_SIZE];
    random.fill(&mut bytes);

    // Without the top bit of the exponent, and with the next, each is a normal number of either sign.
    for scalar in bytes.chunks_exact_mut(scalar_size) {
        let top = &mut scalar[scalar_size - 1];
        *top &= !0x40;
        *top |= 0x20;
    }
    bytes
}

fn off_by_one_ulp(numbers: &[u8], scalar_size: usize) -> Vec<u8> {
    let mut bytes = numbers.to_vec();
    for scalar in bytes.chunks_exact_mut(scalar_size) {
        scalar[0] ^= 1;
    }
    bytes
}

/// The median speed of a comparison in GB/s. Its verdict must be as `passes` says.
fn speed(pool: &ThreadPool, layout: &Layout, expected: &[u8], actual: &[u8], passes: bool) -> f64 {
    let tolerance = Tolerance { ulp: Some(2), rtol: Some(1e-6), ..Tolerance::default() };
    let mut speeds = Vec::new();
    for _ in 0..RUNS {
        let start = Instant::now();
        let comparison = pool.install(|| compare(black_box(expected), actual, layout, tolerance));
        assert_eq!(comparison.passes(), passes);
        speeds.push(BUFFER_SIZE as f64 / start.elapsed().as_secs_f64() / 1e9);
    }
    median(speeds)
}

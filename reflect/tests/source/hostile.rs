//! Sources that would take all the time or all the stack. What comes before the trouble is still read.

use crate::support::declared_type;
use clreplay_compare::Type;
use clreplay_reflect::probe::Probe;

#[test]
fn macros_that_explode_still_end() {
    // Long tokens use up the preprocessor's fuel in few steps, which keeps this test quick.
    let literal = "1".repeat(10_000);
    let mut source = format!("#define A0 {literal} {literal}\n");
    for level in 1..60 {
        let below = level - 1;
        source += &format!("#define A{level} A{below} A{below}\n");
    }
    source += "typedef int early;\nA59\n";

    assert_eq!(declared_type(&source, "early"), Type::builtin("int"));
}

#[test]
fn a_deeply_nested_condition_does_not_overflow_the_stack() {
    let source = format!("typedef int early;\n#if {}1\n#endif", "(".repeat(100_000));

    assert_eq!(declared_type(&source, "early"), Type::builtin("int"));
}

#[test]
fn a_device_that_claims_a_huge_vector_gives_no_type() {
    let lanes = (1 << 63) + 1;
    assert_eq!(Probe::new("t", None).interpret(&[lanes, lanes, 0, 0, 0]), None);
}

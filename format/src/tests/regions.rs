//! How memory is divided into regions.

use super::support::*;
use crate::chunk::Data;
use crate::model::{Allocation, AllocationKind, Arg, Binding, Launch, Region, WorkSizes};

/// A launch with two SVM allocations of 100 bytes.
fn launch(bindings: Vec<Binding>) -> Launch {
    Launch {
        kernel: "scale".into(),
        work: WorkSizes::default(),
        args: bindings.into_iter().map(Arg::new).collect(),
        allocations: vec![Allocation::new(AllocationKind::Svm, 100, Data::Chunks(Vec::new())); 2],
    }
}

fn two_pointers() -> Launch {
    launch(vec![Binding::Pointer(view(0, 60, 40)), Binding::Pointer(view(0, 20, 80))])
}

fn described(regions: &[Region]) -> Vec<String> {
    regions.iter().map(|region| format!("{} {} {:?}", region.id, region.view.allocation, region.view.range())).collect()
}

#[test]
fn what_the_arguments_leave_out_is_indirect() {
    let buffers = [view(0, 70, 10), view(0, 10, 40), view(0, 20, 10)].map(Binding::Buffer);
    let mut bindings = vec![Binding::Null];
    bindings.extend(buffers);

    let regions = described(&launch(bindings).regions());
    assert_eq!(regions[..3], ["arg1 0 70..80", "arg2 0 10..50", "arg3 0 20..30"]);
    assert_eq!(regions[3..], ["indirect0 0 0..10", "indirect1 0 50..70", "indirect2 0 80..100", "indirect3 1 0..100"]);
}

#[test]
fn a_compared_pointer_ends_at_the_next() {
    let regions = described(&two_pointers().compared_regions(false));
    assert_eq!(regions, ["arg0 0 60..100", "arg1 0 20..60", "indirect0 0 0..20", "indirect1 1 0..100"]);
}

#[test]
fn the_first_pointer_can_take_the_bytes_in_front_of_it() {
    let regions = described(&two_pointers().compared_regions(true));
    assert_eq!(regions, ["arg0 0 60..100", "arg1 0 0..60", "indirect0 1 0..100"]);
}

#[test]
fn a_region_has_an_owner_if_an_argument_shares_its_allocation() {
    let launch = two_pointers();
    let owners: Vec<_> = launch.regions().iter().map(|region| launch.owner_of(region)).collect();
    assert_eq!(owners, [Some(0), Some(1), Some(0), None]);
}

#[test]
fn a_region_is_named_after_its_argument_where_that_has_a_name() {
    let mut launch = two_pointers();
    launch.args[0].name = Some("out".into());
    let names: Vec<_> = launch.regions().iter().map(|region| launch.region_name(region)).collect();
    assert_eq!(names, ["out", "arg1", "indirect0", "indirect1"]);
}

//! A device's limits explain a failure, and never cause one.

mod regrouping;

use crate::support::{Runtime, Scene};

#[test]
fn a_limit_explains_the_drivers_refusal_with_both_numbers() {
    let source = "kernel void k(global int *x, local int *tile) { x[0] = tile[0] = 1; }";
    let scene = Scene::with_kernel(source, "--global 1 --arg x=0 --arg tile=local:16384");
    scene.switch_to(&[need!(Runtime::oclgrind(), "Oclgrind")]);
    scene.exits(3, "clreplay validate c").says("it needs 65536 bytes of local memory, and the device has 32768");
}

#[test]
fn a_driver_that_does_more_than_it_claims_replays() {
    let source = "kernel void k(global int *x) { x[get_global_id(0)] = get_local_size(0); }";
    let scene = Scene::with_kernel(source, "--global 512 --local 512 --arg x=zeros:512");
    let modest = scene.pretending("modest");

    assert_eq!(
        scene.ok(&format!("{modest} clreplay devices --json")).json()["devices"][0]["limits"]["max_work_group_size"],
        256
    );
    scene.ok(&format!("{modest} clreplay validate c --strict"));
}

#[test]
fn a_local_size_that_the_driver_chose_is_named_as_a_cause() {
    let scene =
        Scene::with_kernel("kernel void k(global int *x) { x[0] = get_local_size(0); }", "--global 512 --arg x=0");
    scene.exits(1, "POCL_MAX_WORK_GROUP_SIZE=32 clreplay validate c").says("the driver chose the local size");
}

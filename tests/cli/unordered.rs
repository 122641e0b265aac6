//! Unordered buffers that belong together, as keys and values do.

use crate::support::{Outcome, Scene};
use serde_json::json;

fn pairs(key_at: &str, value_at: &str) -> String {
    format!(
        "kernel void k(global int *key, global float *value) {{
             int i = get_global_id(0); key[{key_at}] = i + 1; value[{value_at}] = 10 * i + 1; }}"
    )
}

fn validate(exit: i32, key_at: &str, value_at: &str, flags: &str) -> Outcome {
    let scene = Scene::with_kernel(&pairs("i", "i"), "--global 8 --arg key=zeros:8 --arg value=zeros:8");
    scene.write("new.cl", pairs(key_at, value_at));
    scene.write("tied.toml", "[[kernel]]\nname = 'k'\nargs.key.tie = 'pairs'\nargs.value.tie = 'pairs'\n");
    scene.exits(exit, &format!("clreplay validate c --source new.cl {flags}"))
}

#[test]
fn tied_buffers_pass_in_one_new_order() {
    validate(0, "7 - i", "7 - i", "--unordered k:key,value --strict").says("only the order differs");
}

#[test]
fn tied_buffers_fail_when_either_moves_alone() {
    validate(1, "i", "7 - i", "--unordered key,value");
    validate(1, "7 - i", "i", "--config tied.toml");
}

#[test]
fn untied_buffers_that_keep_their_pairing_give_no_warning() {
    validate(0, "7 - i", "7 - i", "--unordered key --unordered value --strict");
}

#[test]
fn untied_buffers_that_lose_their_pairing_give_a_warning() {
    let outcome = validate(0, "i", "7 - i", "--unordered key --unordered value --json");
    assert_eq!(outcome.says("--unordered key,value").each("warning_names"), [json!(["pairing_unchecked"])]);
}

#[test]
fn a_tie_of_its_own_says_that_a_buffer_is_independent() {
    validate(0, "i", "7 - i", "--unordered key, --unordered value --strict");
}

#[test]
fn tied_buffers_need_as_many_records() {
    validate(2, "i", "7 - i", "--unordered key,value --type value=float2").says("it has 4 records, and `key` has 8");
}

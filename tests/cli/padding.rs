//! What a kernel stores through a cast is data, wherever it lands.

use crate::support::Scene;
use serde_json::json;

const LAUNCH: &str = "--global 4 --arg p=zeros:4";

fn kernel(body: &str) -> String {
    format!("kernel void k(global float3 *p) {{ int i = get_global_id(0); {body} }}")
}

fn packed(first: &str) -> String {
    kernel(&format!("vstore3((float3)({first}, 2, 3), i, (global float *)p);"))
}

#[test]
fn a_fourth_lane_that_a_cast_reaches_is_compared_as_a_number() {
    let scene = Scene::with_kernel(&packed("1"), LAUNCH);
    scene.write("new.cl", packed("i == 1 ? 1.25f : 1"));
    scene.exits(1, "clreplay validate c --source new.cl").says("p[0].w: expected 1.0, actual 1.25");
    scene.ok("clreplay validate c --source new.cl --atol 0.3 --strict");
}

#[test]
fn diff_compares_it_too() {
    let scene = Scene::with_kernel(&packed("1"), LAUNCH);
    scene.write("new.cl", packed("i == 1 ? 999 : 1"));
    scene.ok(&format!("clreplay run new.cl -o d {LAUNCH}"));
    scene.exits(1, "clreplay diff c d").says("p[0].w");
}

#[test]
fn it_stays_data_when_the_new_kernel_has_no_cast() {
    let scene = Scene::with_kernel(&kernel("((global float4 *)p)[i] = 1;"), LAUNCH);
    scene.write("new.cl", kernel("p[i].x = 1; p[i].y = 1; p[i].z = 1;"));
    scene.exits(1, "clreplay validate c --source new.cl").says("p[0].w");
}

#[test]
fn a_new_store_into_padding_is_a_warning() {
    let scene = Scene::with_kernel(&kernel("p[i] = 1;"), LAUNCH);
    scene.write("new.cl", kernel("((global float4 *)p)[i] = (float4)(1, 1, 1, 99);"));
    let outcome = scene.ok("clreplay validate c --source new.cl --json");
    assert_eq!(outcome.each("warning_names"), [json!(["padding_unchecked"])]);
}

#[test]
fn padding_that_a_whole_struct_carries_along_is_no_data_and_no_warning() {
    let source = |soil: u8| {
        format!(
            "typedef struct {{ char tag; int value; }} item;
             kernel void k(global item *p) {{
                 union {{ item whole; uchar8 bytes; }} made; made.bytes = {soil};
                 made.whole.tag = 1; made.whole.value = 2; p[get_global_id(0)] = made.whole; }}"
        )
    };
    let scene = Scene::with_kernel(&source(5), LAUNCH);
    scene.write("new.cl", source(6));
    scene.ok("clreplay validate c --source new.cl --strict").says("only padding differs");
}

//! What a kernel prints is one of its outputs.

use crate::support::{Outcome, Runtime, Scene};
use serde_json::json;

const LAUNCH: &str = "--global 4 --local 1 --arg x=zeros:4";
const EACH_ITEM: &str = r#"printf("item %d\n", i);"#;

fn kernel(body: &str) -> String {
    format!("kernel void k(global int *x) {{ int i = get_global_id(0); x[i] = 1; {body} }}")
}

fn validate(exit: i32, captured: &str, new: &str, flags: &str) -> Outcome {
    let scene = Scene::with_kernel(&kernel(captured), LAUNCH);
    scene.write("new.cl", kernel(new));
    scene.exits(exit, &format!("clreplay validate c --source new.cl {flags}"))
}

#[test]
fn another_line_is_different_on_every_runtime() {
    let intel = need!(Runtime::intel(), "Intel's runtime");
    for runtime in [Runtime::pocl(), intel, need!(Runtime::oclgrind(), "Oclgrind")] {
        let scene = Scene::on(&[runtime]);
        scene.write("k.cl", kernel(EACH_ITEM));
        scene.ok(&format!("clreplay run k.cl -o c {LAUNCH}")).says("item 3");

        scene.edit("c/0000-k/kernel.cl", ", i);", ", i + 1);");
        scene.exits(1, "clreplay validate c").says(r#"the line "item 0": expected once, actual 0 times"#);
    }
}

#[test]
fn a_print_that_is_lost_or_new_is_different() {
    validate(1, EACH_ITEM, "", "");
    validate(1, "", EACH_ITEM, "").says("--ignore printf");
}

#[test]
fn the_order_of_the_lines_is_free_and_they_are_shown_once() {
    let outcome = validate(0, EACH_ITEM, r#"printf("item %d\n", 3 - i);"#, "--strict");
    assert_eq!(outcome.err.matches("item 2").count(), 1, "{outcome}");
}

#[test]
fn it_can_be_ignored() {
    validate(0, "", EACH_ITEM, "--ignore printf --strict");
}

#[test]
fn other_numbers_under_a_tolerance_are_a_warning() {
    let outcome = validate(0, r#"printf("%f\n", 1.0f);"#, r#"printf("%f\n", 0.999999f);"#, "--rtol 1e-3 --json");
    assert_eq!(outcome.each("warning_names"), [json!(["print_unchecked"])]);
}

#[test]
fn on_another_driver_it_is_a_warning() {
    let scene = Scene::with_kernel(&kernel(EACH_ITEM), LAUNCH);
    scene.ok("clreplay validate c --strict");

    scene.switch_to(&[need!(Runtime::oclgrind(), "Oclgrind")]);
    let outcome = scene.ok("clreplay validate c --device 0 --json");
    assert_eq!(outcome.each("warning_names"), [json!(["print_unchecked"])]);
}

#[test]
fn what_was_printed_before_a_hang_is_shown() {
    let scene = Scene::on(&[need!(Runtime::oclgrind(), "Oclgrind")]);
    let then_hangs = r#"printf("last words%9000d\n", i); while (((volatile global int *)x)[i]);"#;
    scene.write("k.cl", kernel(then_hangs));
    scene.exits(3, &format!("clreplay run k.cl {LAUNCH} --timeout 3")).says("last words");
}

#[test]
fn diff_warns_if_a_kernel_of_two_programs_may_print() {
    let unused = r#"void trace(void) { printf("here"); }"#;
    let scene = Scene::with_kernel(&(unused.to_owned() + &kernel("")), LAUNCH);
    scene.write("quiet.cl", unused.to_owned() + &kernel(";"));
    scene.write("loud.cl", unused.to_owned() + &kernel("trace();"));
    scene.ok(&format!("clreplay run quiet.cl -o quiet {LAUNCH} && clreplay run loud.cl -o loud {LAUNCH}"));

    scene.ok("clreplay diff c quiet --strict");
    assert_eq!(scene.ok("clreplay diff c loud --json").each("warning_names"), [json!(["print_unchecked"])]);
}

#[test]
fn only_a_quoted_percent_p_is_taken_for_an_address() {
    let with_remainder = |word| format!(r#"int pitch = 2; x[i] = 7%pitch; printf("{word}\n");"#);
    validate(1, &with_remainder("right"), &with_remainder("wrong"), "");
    validate(0, r#"printf("%p\n", x);"#, r#"printf("%p\n", x + 1);"#, "").says("may hold addresses");
}

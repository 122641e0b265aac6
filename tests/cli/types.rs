//! The types of arguments, and how a difference is located in them.

use crate::support::{Runtime, Scene, check_each, tool};

const PARTICLES: &str = "
    #if PRECISION == 32
    typedef float real; typedef float3 real3;
    #endif
    typedef struct { uchar tag; real3 vel; struct { short hits[3]; real mass; } more[2]; } particle;
    kernel void k(global particle *particles) {
        int i = get_global_id(0);
        particles[i].vel = (real3)(i, 2 * i, 3);
        /* CHANGE */
    }";

/// A line that is added to the kernel, and what `validate` then answers to these flags.
#[derive(Debug)]
struct Change {
    line: &'static str,
    flags: &'static str,
    exit: i32,
    words: &'static [&'static str],
}

const SOIL_PADDING: &str = "((global uchar *)&particles[i])[1] = 7; ((global float *)&particles[i])[7] = 5;";
const NUDGE: &str = "if (i == 17) particles[i].vel.y = nextafter(34.0f, 99.0f);";
const CHANGES: [Change; 4] = [
    Change { line: SOIL_PADDING, flags: "", exit: 0, words: &["only padding"] },
    Change {
        line: NUDGE,
        flags: "",
        exit: 1,
        words: &["particles[17].vel.y: expected 34.0, actual 34.000004", "largest errors: 1 ULP"],
    },
    Change { line: NUDGE, flags: "--ulp 1", exit: 0, words: &[] },
    Change {
        line: "particles[i].more[1].hits[2] = 1;",
        flags: "--atol 9",
        exit: 1,
        words: &["particles[0].more[1].hits[2]"],
    },
];

fn struct_fields_are_named_and_padding_never_counts(runtime: Runtime) {
    let scene = Scene::with_kernel(PARTICLES, "-D PRECISION=32 --global 20 --arg particles=zeros:20");
    scene.switch_to(&[runtime]);
    check_each(CHANGES, |change| {
        scene.write("k.cl", PARTICLES.replace("/* CHANGE */", change.line));
        let outcome = scene.exits(change.exit, &format!("clreplay validate c --source k.cl {}", change.flags));
        for words in change.words {
            outcome.says(words);
        }
    });
}

#[test]
fn struct_fields_are_named_and_padding_never_counts_on_pocl() {
    struct_fields_are_named_and_padding_never_counts(Runtime::pocl());
}

#[test]
fn struct_fields_are_named_and_padding_never_counts_on_intel() {
    struct_fields_are_named_and_padding_never_counts(need!(Runtime::intel(), "Intel's runtime"));
}

#[test]
fn struct_fields_are_named_and_padding_never_counts_on_oclgrind() {
    struct_fields_are_named_and_padding_never_counts(need!(Runtime::oclgrind(), "Oclgrind"));
}

/// A kernel that writes 7, as a type that the compiler chooses. Every runtime here makes it `int`.
pub const CHOSEN_TYPE: &str = "
    #ifdef __clang__
    typedef int number;
    #else
    typedef float number;
    #endif
    kernel void k(global number *x) { *x = 7; }";

#[test]
fn the_device_has_the_last_word_on_a_type() {
    let scene = Scene::with_kernel(CHOSEN_TYPE, "--global 1 --arg x=0");
    scene.edit("c/0000-k/kernel.cl", "7", "8");
    assert_eq!(scene.exits(1, "clreplay validate c --atol 5 --json").arg(0)["type"], "int");
}

#[test]
fn spirv_gives_its_types() {
    let scene = Scene::on(&[need!(Runtime::intel(), "Intel's runtime")]);
    need!(tool("llvm-spirv-15"), "llvm-spirv-15");
    scene.ok("clreplay capture -o c -- programs spirv_structs");
    scene.edit("c/0000-target/capture.json", "\"0000003f\"", "\"0100003f\"");

    scene.exits(1, "clreplay validate c").says("[1].field1.y");
    scene.ok("clreplay validate c --ulp 2");
}

#[test]
fn images_differ_at_coordinates() {
    let scene = Scene::with_case("cases two_images");
    scene.edit("c/0000-target/kernel.cl", "(out))));", "(out))) ^ (uint4)(0, at.x == 5 && at.y == 3, 0, 0));");

    scene.exits(1, "clreplay validate c --ulp 9").says("out(5, 3).g").says("largest errors: absolute 1,");
    scene.ok("clreplay validate c --int-tol 1");
}

/// Six floats behind a `void *`, of which the last is now off by one ULP.
fn untyped_floats() -> Scene {
    let scene = Scene::new();
    scene.write("k.cl", "kernel void k(global void *x) { ((global float *)x)[get_global_id(0)] = 1.0f; }");
    scene.write("x.bin", [0; 24]);
    scene.ok("clreplay run k.cl -o c --global 6 --arg x=x.bin");
    scene.edit("c/0000-k/kernel.cl", "1.0f", "get_global_id(0) == 5 ? 1.0000001f : 1");
    scene
}

#[test]
fn an_unknown_type_is_exact_whatever_the_tolerance() {
    let line = "clreplay validate c --ulp 9 --int-tol 9 --outliers 0.9 --unordered x";
    untyped_floats().exits(1, line).says("--type k:x=float");
}

#[test]
fn a_named_shape_gives_a_difference_its_indices() {
    untyped_floats().exits(1, "clreplay validate c --type 'k:x=float[2][3]'").says("x[1][2]");
}

#[test]
fn a_named_type_gets_its_tolerance() {
    untyped_floats().ok("clreplay validate c --type 0=float --ulp 1");
}

//! Which kernels can tell how they are grouped.

use crate::support::program;
use clreplay_format::{Code, DeviceRecord, Program, ProgramFile};
use clreplay_reflect::{GroupUse, group_use};

const PRELUDE: &str = "
typedef local int shared_int;
typedef unsigned int u32;
typedef struct { u32 a; } pair;
u32 external(u32 x);
u32 place(void) { return get_local_id(0); }
u32 through(void) { return place(); }
static inline u32 __attribute__((always_inline)) twice(u32 x) { return (u32)(2 * x); }
kernel void other(local u32 *tile) { barrier(CLK_LOCAL_MEM_FENCE); }
";

/// The answer for `k`, from a compiler that answers no question.
fn answer(program: &Program) -> Option<GroupUse> {
    group_use(program, "k", &DeviceRecord::default(), |_| Vec::new())
}

fn answer_for(source: &str) -> Option<GroupUse> {
    answer(&program(source, ""))
}

fn kernel_with(body: &str) -> String {
    format!("{PRELUDE} kernel void k(global u32 *x) {{\n{body}\n}}")
}

#[test]
fn what_a_kernel_does_not_reach_is_no_obstacle() {
    let bodies = [
        "x[get_global_id(0)] = twice(get_global_size(0));",
        "pair p = (pair){ 1 }; if (p.a) *x = convert_uint(native_sin((float)(p.a)));",
        "u32 place = 1, work_group_size = 2; atomic_add(x, place + work_group_size);",
        "/* barrier(0); */ printf(\"get_local_id(0)\");",
        "#if 0\nbarrier(0);\n#endif",
    ];
    for body in bodies {
        assert_eq!(answer_for(&kernel_with(body)), None, "{body}");
    }
}

#[test]
fn every_way_to_a_group_is_found() {
    let bodies = [
        "*x = through();",
        "*x = (get_group_id)(0);",
        "#define JOIN(a, b) a##b\n*x = JOIN(get_num, _groups)(0);",
        "*x = get_enqueued_local_size(0);",
        "*x = work_group_reduce_add(1);",
        "*x = intel_sub_group_shuffle(1, 0);",
        "__local int tile[4];",
        "shared_int tile[4];",
        "__attribute__((opencl_local)) int tile[4];",
        "asm(\"mov.u32 %0, %%tid.x;\" : \"=r\"(*x));",
        "int (^block)(void) = ^{ return get_local_size(0); };",
    ];
    for body in bodies {
        assert!(matches!(answer_for(&kernel_with(body)), Some(GroupUse::Uses(_))), "{body}");
    }
}

#[test]
fn what_is_not_known_counts_against_it() {
    let bodies = ["*x = external(1);", "*x = __builtin_amdgcn_workitem_id_x();", "extern size_t _local_id_x;"];
    for body in bodies {
        assert!(matches!(answer_for(&kernel_with(body)), Some(GroupUse::Unknown(_))), "{body}");
    }
}

#[test]
fn a_declaration_whose_name_is_not_found_counts_for_every_kernel() {
    assert!(answer_for("typedef local int (odd); kernel void k(global int *x) { odd tile[4]; }").is_some());
}

#[test]
fn a_required_size_tells_and_a_hint_does_not() {
    assert!(answer_for("kernel __attribute__((reqd_work_group_size(8, 1, 1))) void k(int n) {}").is_some());
    assert_eq!(answer_for("kernel __attribute__((work_group_size_hint(8, 1, 1))) void k(int n) {}"), None);
}

#[test]
fn a_text_that_is_in_doubt_proves_nothing() {
    for body in ["#ifdef __AMD__\n#endif", "#include <vendor.h>"] {
        assert_eq!(answer_for(&kernel_with(body)), Some(GroupUse::Unreadable), "{body}");
    }
}

#[test]
fn calls_are_followed_into_other_units() {
    let linked = |other| Program::linked(vec![program(&kernel_with("*x = external(1);"), ""), other], String::new());
    assert_eq!(answer(&linked(program("uint external(uint x) { return x; }", ""))), None);
    assert!(answer(&linked(program("uint external(uint x) { return get_local_id(x); }", ""))).is_some());

    let binary = Program { options: String::new(), code: Code::Binary(ProgramFile::new("kernel.bin", Vec::new())) };
    assert_eq!(answer(&linked(binary)), Some(GroupUse::Unreadable));
}

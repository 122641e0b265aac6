//! Which stores may land in an argument's padding.

use clreplay_format::{Code, DeviceRecord, Dispatch, Launch, Origin, Program, Source, WorkSizes};
use clreplay_reflect::{Reflection, stores_through_casts};

const PRELUDE: &str = "
typedef float3 vec;
typedef global float *floats;
typedef struct { char tag; float value; float list[3]; } item;
typedef struct { global float *raw; } context;
void put(global float *to) { to[3] = 1; }
void put_one(global float *to) { *to = 1; }
void put_vec(int at, global vec *to) { to[at] = 1; }
float get(global const float *from) { return from[3]; }
global float *as_floats(global float3 *all) { return (global float *)all; }
";

fn answer(program: Program) -> Option<bool> {
    let work = WorkSizes { global: vec![1], local: None, offset: None };
    let launch = Launch { kernel: "k".into(), work, args: Vec::new(), allocations: Vec::new() };
    let dispatch = Dispatch::new(Origin::default(), DeviceRecord::default(), program, launch);
    stores_through_casts(&dispatch, &Reflection::of_dispatch(&dispatch), 0)
}

fn casts(element: &str, body: &str) -> Option<bool> {
    let head =
        format!("kernel __attribute__((vec_type_hint(int))) void k(global {element} *restrict p, global float *out)");
    let source = Source::new(format!("{PRELUDE}{head} {{ int i = get_global_id(0); {body} }}").into());
    answer(Program { options: String::new(), code: Code::Source(source) })
}

#[test]
fn a_store_as_another_type_is_found_wherever_the_pointer_has_gone() {
    let cases = [
        ("float3", "vstore3((float3)(1), i, (global float *)p);"),
        ("float3", "((global float *)p)[i] = 1;"),
        ("float3", "*(global float4 *)&p[i] = 1;"),
        ("float3", "*((global float *)(p + i) + 3) += 1;"),
        ("float3", "if (i) ((floats)p)[i]++;"),
        ("float3", "global float *q = (global float *)p; q[3] = 1;"),
        ("float3", "global float *q = p; *q++ = 1;"),
        ("float3", "global float *q; q = i ? out : (global float *)p; q[3] = 1;"),
        ("float3", "global void *any = p; global int *a = 0, *b = any; atomic_inc(b + 3);"),
        ("float3", "put((global float *)p + 4 * i);"),
        ("float3", "as_floats(p)[3] = 1;"),
        ("float3", "context c; c.raw = (global float *)p; c.raw[3] = 1;"),
        ("float3", "*(global int *)((size_t)p + 12) = 1;"),
        ("float3", "local float l[4]; async_work_group_copy((global float *)p, l, 4, 0);"),
        ("float3", "global float *q, *r; r = q = (global float *)p; r[3] = 1;"),
        ("item", "vstore4((float4)(1), 0, p->list);"),
        ("item", "(&p[i].tag)[1] = 1;"),
        ("item", "global char *c = &p->tag; c += 2; *c = 1;"),
        ("item", "vstore4((char4)(1), 0, &p[i].tag);"),
        ("item", "((global item *)((global char *)p + 256 * i))->value = 1;"),
    ];
    for (element, body) in cases {
        assert_eq!(casts(element, body), Some(true), "{body}");
    }
}

#[test]
fn loads_and_stores_as_the_declared_type_leave_the_padding_alone() {
    let cases = [
        ("float3", "p[i] = 1; p[i].x += 2; *(p + 1) = *p;"),
        ("float3", "p[i] = vload3(i, (global float *)p);"),
        ("float3", "global float *q = (global float *)p; out[i] = 2 * q[3] + *q; p[i] = get(q);"),
        ("float3", "global float *a = out, *q = (global float *)p; a[0] = q[0];"),
        ("float3", "global vec *v = (global vec *)p + i; *v = 1; put_vec(i, p);"),
        ("float3", "((global float3 *)((global char *)p + 256 * i))[1] = 1;"),
        ("float3", "if (p) *out = 1; global float *q = p != 0 ? out : 0; q[3] = 1;"),
        ("float3", "vstore3(p[i], i, out); ((global int *)out)[i] = (int)p[i].x & 1;"),
        ("float3", "local float l[4]; async_work_group_copy(l, (global float *)p, 4, 0);"),
        ("item", "p[i].list[2] = 1; put_one(&p[i].value); global float *l = p->list; l[i] = 1;"),
        ("item", "int at = p->tag; *(global int *)((global char *)out + at) = i & p[i].tag;"),
        ("item", "item copy = p[i]; ((char *)&copy)[1] = 1; atomic_xchg(&p[i].value, 1.f);"),
    ];
    for (element, body) in cases {
        assert_eq!(casts(element, body), Some(false), "{body}");
    }
}

#[test]
fn broken_code_ends_the_search() {
    for body in ["p[", ") p = (", "= p; & p . ", "} (p , p) ] = p;", ": p + ; ? p"] {
        assert_ne!(casts("float3", body), Some(true), "{body}");
    }
}

#[test]
fn compiled_code_gives_no_answer() {
    assert_eq!(answer(Program::spirv(Vec::new())), None);
}

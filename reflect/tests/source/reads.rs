//! Which pointers a kernel never reads through.

use crate::support::program;
use clreplay_format::{Arg, Binding, DeviceRecord, Dispatch, Launch, Origin, WorkSizes};
use clreplay_reflect::unread_params;

fn is_unread(body: &str) -> bool {
    let source = format!(
        "void put(int at, global float2 *to) {{ to[at] = 1; }}
         void grow(int at, global float2 *to) {{ to[at] += 1; }}
         kernel void k(global float2 *x) {{ {body} }}"
    );
    let args = vec![Arg::new(Binding::Null)];
    let launch = Launch { kernel: "k".into(), work: WorkSizes::default(), args, allocations: Vec::new() };
    unread_params(&Dispatch::new(Origin::default(), DeviceRecord::default(), program(&source, ""), launch)) == [0]
}

#[test]
fn plain_stores_read_nothing() {
    for body in ["", "x[1] = 1;", "x[1].y = 1;", "if (1) *x = 1;", "vstore2(1, 0, x + 1);", "put(min(1, 2), x);"] {
        assert!(is_unread(body), "{body}");
    }
}

#[test]
fn anything_else_may_read() {
    for body in ["x[1] += 1;", "x[0] = x[1];", "if (x[0].x == 1);", "grow(0, x);", "global void *y = x;", "sin(x);"] {
        assert!(!is_unread(body), "{body}");
    }
}

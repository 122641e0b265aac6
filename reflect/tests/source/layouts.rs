//! Where the fields of a struct lie, and when its gaps are padding.

use crate::support::{declared_type, program};
use clreplay_compare::Type;
use clreplay_format::DeviceRecord;
use clreplay_reflect::Reflection;

fn offsets(ty: &Type) -> Vec<(&str, usize)> {
    let Type::Struct(record) = ty else { panic!("{ty} is no struct") };
    record.fields.iter().map(|field| (field.name.as_str(), field.offset)).collect()
}

fn bytes_compared(ty: &Type) -> usize {
    ty.runs().iter().map(|run| run.end() - run.offset).sum()
}

#[test]
fn structs_follow_the_layout_rules() {
    let source = "
        enum { SLOTS = 1 + 2 };
        typedef struct node node_t;
        typedef struct __attribute__((packed)) { uchar a; uint b; } tight;
        struct node { global node_t *next; char tag; float3 at; short grid[2][SLOTS], last; tight t;
                      union { int i; float f; } u; int wide __attribute__((aligned(32))); };";

    let node = declared_type(source, "node_t").unwrap();

    let expected =
        [("next", 0), ("tag", 8), ("at", 16), ("grid", 32), ("last", 44), ("t", 46), ("u", 52), ("wide", 64)];
    assert_eq!(offsets(&node), expected);
    assert_eq!(node.size(), 96);
    assert_eq!(node.path(40), ".grid[1][1]");
}

#[test]
fn gaps_count_where_the_device_may_see_more_fields() {
    let source = "typedef struct { char a;\n#ifdef __VENDOR__\nchar b;\n#endif\nint c; } s;";
    assert_eq!(bytes_compared(&declared_type(source, "s").unwrap()), 8);
}

#[test]
fn gaps_count_wherever_the_layout_is_not_sure() {
    let sources = [
        "#ifdef __clang__
         typedef struct { char a, e; int b; } s;
         #else
         typedef struct { char a; int b; } s;
         #endif",
        "#ifdef FP_FAST_FMAF
         #define MORE char e;
         #else
         #define MORE
         #endif
         typedef struct { char a; MORE int b; } s;",
        "typedef struct { char a;\n#ifdef IMG_RO_AQ\nchar e;\n#endif\nint b; } s;",
        "#if __clang_major__ > 3\ntypedef float4 s;\n#else\ntypedef float3 s;\n#endif",
        "#pragma pack(1)\ntypedef struct { char a; int b; } s;",
        "typedef struct { char a; int b __attribute__((aligned(sizeof(long)))); } s;",
        "typedef int __attribute__((aligned(1))) loose; typedef struct { char a; loose b; } s;",
        "typedef enum __attribute__((packed)) { A } e; typedef struct { char a; e b; } s;",
        "typedef struct { int n; uchar rest[1]; } s;",
    ];
    for source in sources {
        let ty = declared_type(source, "s").unwrap();
        assert_eq!(bytes_compared(&ty), ty.size(), "{source}");
    }
}

#[test]
fn gaps_stay_padding_beside_an_unrelated_condition() {
    let source = "#ifdef __clang__\n#define FAST\n#endif\ntypedef struct { char a; int b; } s;";
    assert_eq!(declared_type(source, "s").unwrap().runs().len(), 2);
}

#[test]
fn addresses_of_32_bits_are_not_taken_for_64() {
    let source = "typedef size_t count; typedef struct { global int *next; float x; } node;";
    let device = DeviceRecord { address_bits: 32, ..DeviceRecord::default() };
    let reflection = Reflection::of(&program(source, ""), &device);

    assert_eq!(reflection.resolve("", "count"), Type::builtin("uint"));
    assert_eq!(reflection.resolve("", "node"), None);
}

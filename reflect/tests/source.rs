use clreplay_compare::Type;
use clreplay_format::{DeviceRecord, ParamKind, Program};
use clreplay_reflect::{HeaderSearch, Reflection, element_name, gather_headers};
use std::fs;

fn program(source: &str, options: &str, search: &HeaderSearch) -> Program {
    gather_headers(source.into(), options, search).program
}

fn reflect(source: &str, options: &str) -> Reflection {
    Reflection::of(&program(source, options, &HeaderSearch::default()), &DeviceRecord::default())
}

fn offsets(ty: &Type) -> Vec<(&str, usize)> {
    let Type::Struct(record) = ty else { panic!("{ty} is no struct") };
    record.fields.iter().map(|field| (field.name.as_str(), field.offset)).collect()
}

#[test]
fn signatures_come_through_macros_conditions_and_attributes() {
    let source = "
        #if PRECISION == 32 && defined(WIDE)
        typedef float real;
        #else
        typedef double real;
        #endif
        #define CAT(a, b) a ## b
        #define VECTOR(t, n) CAT(t, n)
        #define KERNEL(name, ...) __kernel __attribute__((reqd_work_group_size(8, 1, 1))) void name(__VA_ARGS__)
        KERNEL(k, const __global real *restrict x, /* not, this */ local VECTOR(int, WIDE) *tile, \\
               unsigned long n, __read_only image2d_t picture, sampler_t s) { x[0] = native_sin(1.0f); }";
    let reflection = reflect(source, "-D PRECISION=32 -DWIDE=4");
    let params = &reflection.kernel("k").unwrap().params;
    let found: Vec<_> =
        params.iter().map(|p| (p.name.as_deref().unwrap(), p.type_name.as_deref().unwrap(), p.kind)).collect();
    let expected = [
        ("x", "real*", ParamKind::Memory),
        ("tile", "int4*", ParamKind::Local),
        ("n", "ulong", ParamKind::Value),
        ("picture", "image2d_t", ParamKind::Image),
        ("s", "sampler_t", ParamKind::Sampler),
    ];
    assert_eq!(found, expected);
    assert_eq!(reflection.resolve("k", "real"), Type::builtin("float"));
    assert!(reflection.imprecise.contains("native_sin") && !reflection.has_variables);
}

#[test]
fn structs_follow_the_layout_rules() {
    let source = "
        enum { SLOTS = 1 + 2 };
        typedef struct node node_t;
        typedef struct __attribute__((packed)) { uchar a; uint b; } tight;
        struct node { global node_t *next; char tag; float3 at; short grid[2][SLOTS], last; tight t;
                      union { int i; float f; } u; int wide __attribute__((aligned(32))); };";
    let reflection = reflect(source, "");
    let node = reflection.resolve("", "node_t").unwrap();
    let expected =
        [("next", 0), ("tag", 8), ("at", 16), ("grid", 32), ("last", 44), ("t", 46), ("u", 52), ("wide", 64)];
    assert_eq!((offsets(&node), node.size()), (expected.to_vec(), 96));
    assert_eq!(node.path(40), ".grid[1][1]");
}

#[test]
fn gaps_count_where_the_device_may_see_more_fields() {
    let reflection = reflect("typedef struct { char a;\n#ifdef __VENDOR__\nchar b;\n#endif\nint c; } s;", "");
    let compared: usize = reflection.resolve("", "s").unwrap().runs().iter().map(|run| run.end() - run.offset).sum();
    assert_eq!(compared, 8);
}

#[test]
fn only_writable_variables_outlive_a_dispatch() {
    for source in ["global uint n = 1;", "uint n[4];", "void f() { static global int calls; }"] {
        assert!(reflect(source, "").has_variables, "{source}");
    }
    assert!(
        !reflect("constant int t[] = {1}; const sampler_t s = 0; int f(int); struct s { int a; };", "").has_variables
    );
}

#[test]
fn drivers_spellings_of_a_type_agree() {
    for spelling in ["uint4*", "const __global uint4 *", "unsigned int __attribute__((ext_vector_type(4)))*"] {
        assert_eq!(element_name(spelling), "uint4");
    }
}

#[test]
fn headers_are_found_through_parents_macros_and_absolute_paths_and_leave_no_path_behind() {
    let root = tempfile::tempdir().unwrap();
    let files = [
        ("src/a.h", "#pragma once\n#include \"../common/b.h\"\n#include \"a.h\""),
        ("common/b.h", "typedef short from_b;"),
        ("far/one.h", "typedef int chosen;"),
        ("far/two.h", "typedef long chosen;"),
        ("far/unused.h", ""),
    ];
    for (path, text) in files {
        fs::create_dir_all(root.path().join(path).parent().unwrap()).unwrap();
        fs::write(root.path().join(path), text).unwrap();
    }
    let source = "#include <a.h>\n#define S(x) #x\n#define XS(x) S(x)\n\
        #ifdef __VENDOR__\n#define PICK one.h\n#else\n#define PICK two.h\n#endif\n#include XS(FAR/PICK)\n";
    let home = root.path().to_str().unwrap();
    let search = HeaderSearch { folders: vec![root.path().join("src")], ..HeaderSearch::default() };
    let program = program(source, &format!("-I {home}/src -D FAR={home}/far"), &search);
    drop(root);
    let paths: Vec<_> = program.files().iter().map(|file| file.path.as_str()).collect();
    let expected = [
        "kernel.cl",
        "include/0/_/a.h",
        "include/0/common/b.h",
        "include/1/absolute0/one.h",
        "include/1/absolute0/two.h",
    ];
    assert_eq!((paths, program.options.as_str()), (expected.to_vec(), "-D FAR=absolute0"));
    let reflection = Reflection::of(&program, &DeviceRecord::default());
    assert_eq!(reflection.resolve("", "from_b"), Type::builtin("short"));
    assert_eq!(reflection.resolve("", "chosen"), Type::builtin("long"));
}

#[test]
fn sources_that_explode_still_end() {
    let mut source = "#define A0 x x\n".to_owned();
    (1..60).for_each(|n| source += &format!("#define A{n} A{0} A{0}\n", n - 1));
    source += &format!("typedef int early;\nA59\n#if {}1\n#endif", "(".repeat(100_000));
    assert_eq!(reflect(&source, "").resolve("", "early"), Type::builtin("int"));
}

#[test]
fn gaps_count_wherever_the_layout_is_not_sure() {
    for source in [
        "#ifdef __clang__\ntypedef struct { char a, e; int b; } s;\n#else\ntypedef struct { char a; int b; } s;\n#endif",
        "#ifdef CLK_LOCAL_MEM_FENCE\n#define MORE char e;\n#else\n#define MORE\n#endif\ntypedef struct { char a; MORE int b; } s;",
        "#if __clang_major__ > 3\ntypedef float4 s;\n#else\ntypedef float3 s;\n#endif",
        "#pragma pack(1)\ntypedef struct { char a; int b; } s;",
        "typedef struct { char a; int b __attribute__((aligned(sizeof(long)))); } s;",
        "typedef int __attribute__((aligned(1))) loose; typedef struct { char a; loose b; } s;",
        "typedef enum __attribute__((packed)) { A } e; typedef struct { char a; e b; } s;",
        "typedef struct { int n; uchar rest[1]; } s;",
    ] {
        let ty = reflect(source, "").resolve("", "s").unwrap();
        assert_eq!(ty.runs().iter().map(|run| run.end() - run.offset).sum::<usize>(), ty.size(), "{source}");
    }
    let unrelated = "#ifdef __clang__\n#define FAST\n#endif\ntypedef struct { char a; int b; } s;";
    assert_eq!(reflect(unrelated, "").resolve("", "s").unwrap().runs().len(), 2);
}

//! Exports, read back by the tools that they are for. The corpus tests cover the C export of every case.

mod c_program;

use crate::support::{Scene, check_each, tool};

const STRUCTS: &str = "typedef struct { uchar tag; float3 at; short grid[2][3]; } item;
    kernel void k(global item *items, global int2 *pairs, global double *table) {
        int i = get_global_id(0);
        items[i].tag = i; items[i].at = (float3)(i, 0.5f, -i); items[i].grid[1][2] = -i;
        pairs[i] = (int2)(i, -i); table[i] += 0.25;
    }";

const CHECK_ARRAYS: &str = "
load = lambda name: np.load(f'x/0000-k/{name}.npy')
i = np.arange(6)

items = load('arg0.after')
assert items.dtype.names == ('tag', 'at', 'grid')
assert items.itemsize == 48
assert (items['tag'] == i).all()
assert items['at'][5].tolist() == [5, 0.5, -5]
assert (items['grid'][:, 1, 2] == -i).all()

assert load('arg1.after').dtype == np.int32
assert load('arg1.after')[4].tolist() == [4, -4]

assert (load('arg2.after') == i.reshape(2, 3) + 0.25).all()
assert (load('arg2.before') == i.reshape(2, 3)).all()
";

/// Arrays of structs, vectors and scalars in `x`.
fn exported_arrays() -> Scene {
    let scene = Scene::with_kernel(STRUCTS, "--global 6 --arg items=zeros:6 --arg pairs=zeros:6 --arg table=range:6");
    scene.ok("clreplay export c --format npy --type 'table=double[2][3]' -o x");
    scene
}

#[test]
fn numpy_reads_scalars_vectors_shapes_and_structs() {
    exported_arrays().python(CHECK_ARRAYS);
}

#[test]
fn run_takes_the_structs_that_numpy_saves_again() {
    let scene = exported_arrays();
    scene.python("np.save('items.npy', np.load('x/0000-k/arg0.after.npy'))");
    scene
        .ok("clreplay run k.cl --global 1 --arg items=items.npy --arg pairs=1,2 --arg table=0")
        .says("pairs = [(0, 0)]");
}

#[test]
fn an_export_overwrites_nothing() {
    exported_arrays().exits(2, "clreplay export c --format npy -o x").says("overwrites nothing");
}

const CHECK_IMAGES: &str = "
from PIL import Image
array = np.load('npy/0000-target/arg1.after.npy')
assert array.shape == (8, 16, 4)
assert (np.asarray(Image.open('png/0000-target/arg1.after.png')) == array).all()
assert array.tobytes() == open('raw/0000-target/arg1.after.bin', 'rb').read()
";

#[test]
fn images_become_pictures_and_arrays() {
    let scene = Scene::with_case("cases two_images");
    for format in ["png", "npy", "raw"] {
        scene.ok(&format!("clreplay export c --format {format} -o {format}"));
    }
    scene.python(CHECK_IMAGES);
}

#[test]
fn a_buffer_without_a_shape_makes_no_picture() {
    Scene::with_case("cases plain").exits(4, "clreplay export c --format png -o x").says("--type");
}

#[test]
fn the_c_export_fails_on_a_wrong_result() {
    let scene = Scene::with_case("cases odd_size");
    scene.ok("clreplay export c --format c -o x && make -s -C x/*");
    scene.edit("x/0000-target/kernel.cl", "; }", "; if (get_global_id(0) == 1006) out[1006]++; }");
    scene.exits(1, "x/*/replay").says("out[1006]: expected ").says("1 of 1007 numbers differ").says("FAIL");
}

/// Exports `c`, and returns what Oclgrind finds wrong with it.
fn oclgrinds_findings(scene: &Scene) -> String {
    scene.ok("clreplay export c --format oclgrind -o x");
    scene.ok("cd x/* && oclgrind-kernel --data-races kernel.sim").err
}

#[test]
fn oclgrind_finds_nothing_in_a_correct_kernel() {
    need!(tool("oclgrind-kernel"), "Oclgrind");
    check_each(["local_arg", "struct_arg", "null_buffer", "quoted_options", "float3_arg"], |case| {
        let scene = Scene::with_case(&format!("cases {case}"));
        assert_eq!(oclgrinds_findings(&scene), "");
    });
}

#[test]
fn oclgrind_finds_a_planted_race() {
    need!(tool("oclgrind-kernel"), "Oclgrind");
    let scene = Scene::with_case("cases local_arg");
    scene.edit("c/0000-target/kernel.cl", "barrier(CLK_LOCAL_MEM_FENCE);", "");

    let findings = oclgrinds_findings(&scene);
    assert!(findings.contains("data race"), "{findings}");
}

#[test]
fn the_oclgrind_export_refuses_images() {
    Scene::with_case("cases image_1d").exits(3, "clreplay export c --format oclgrind -o x").says("images");
}

/// What Oclgrind reports on `k.cl`, each as the place and the line that it quotes. It runs as the export says.
fn oclgrinds_quotes(scene: &Scene, flags: &str) -> Vec<(String, String)> {
    scene.ok(&format!("clreplay run k.cl -o c --global 4 --local 4 {flags}"));
    scene.ok("clreplay export c --format oclgrind -o x");
    let findings = scene.ok("cd x/* && eval \"$(head -1 kernel.sim | cut -d: -f2)\"").err;

    let lines: Vec<_> = findings.lines().map(str::trim).collect();
    let quotes = lines.windows(2).filter(|pair| pair[0].starts_with("At line"));
    quotes.map(|pair| (pair[0].into(), pair[1].into())).collect()
}

#[test]
fn oclgrind_takes_any_type_in_local_memory_and_behind_null() {
    need!(tool("oclgrind-kernel"), "Oclgrind");
    let scene = Scene::new();
    let source = "typedef float real; typedef struct { char a; } one;
        kernel void k(global real *o, global one *none, local real *r, local one *s, local char3 *v, local half *h) {
            int i = get_local_id(0);
            r[i] = s[i].a = v[i].x = 1;
            o[i] = r[i];
        }";
    scene.write("k.cl", source);
    let locals = "--arg r=local:4 --arg s=local:5 --arg v=local:4 --arg h=local:1";
    assert_eq!(oclgrinds_quotes(&scene, &format!("--arg o=zeros:4 --arg none=null {locals}")), []);
    scene.ok("cd x/* && oclgrind-kernel kernel.sim");
}

#[test]
fn oclgrind_quotes_the_right_lines_of_a_source_and_of_its_header() {
    need!(tool("oclgrind-kernel"), "Oclgrind");
    let scene = Scene::new();
    scene.write("inc/put.h", "// A race\r\nvoid put(global int *o, int i) {\r\n    o[B] = i;\r\n}");
    let source = "#include \"put.h\"\n#line 70\nkernel void k(global int *o) {\n    o[A] = get_global_id(0);\n    \
                  put(o, get_global_id(0));\n}\n";
    scene.write("k.cl", source);

    let quotes = oclgrinds_quotes(&scene, "--arg o=zeros:4 -I inc -D A=0 -D 'B=(1 + 1)'");
    let (in_header, in_source): (Vec<_>, Vec<_>) = quotes.iter().partition(|(place, _)| place.contains("put.h"));
    assert!(!in_header.is_empty() && !in_source.is_empty(), "{quotes:?}");
    assert!(in_header.iter().all(|(_, line)| line == "o[B] = i;"), "{quotes:?}");
    assert!(
        in_source.iter().all(|(place, line)| place.starts_with("At line 4 ") && line.starts_with("o[A]")),
        "{quotes:?}"
    );
}

#[test]
fn oclgrind_finds_a_race_that_an_optimizer_would_hide() {
    need!(tool("oclgrind-kernel"), "Oclgrind");
    let scene = Scene::new();
    scene.write("k.cl", "kernel void k(global int *o, local int *t) {\n t[0] = 1;\n o[get_global_id(0)] = t[0];\n}");

    let quotes = oclgrinds_quotes(&scene, "--arg o=zeros:4 --arg t=local:1");
    assert!(quotes.iter().any(|(place, line)| place.starts_with("At line 2 ") && line == "t[0] = 1;"), "{quotes:?}");
}

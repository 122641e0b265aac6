//! Exports, read back by the tools that they are for. The corpus tests cover the C export of every case.

use crate::support::{Scene, tool};

#[test]
fn numpy_reads_scalars_vectors_shapes_and_structs() {
    let source = "typedef struct { uchar tag; float3 at; short grid[2][3]; } item;
        kernel void k(global item *items, global int2 *pairs, global double *table) {
            int i = get_global_id(0);
            items[i].tag = i; items[i].at = (float3)(i, 0.5f, -i); items[i].grid[1][2] = -i;
            pairs[i] = (int2)(i, -i); table[i] += 0.25;
        }";
    let scene = Scene::with_kernel(source, "--global 6 --arg items=zeros:6 --arg pairs=zeros:6 --arg table=range:6");
    scene.ok("clreplay export c --format npy --type 'table=double[2][3]' -o x");
    scene.python("load = lambda name: np.load(f'x/0000-k/{name}.npy')\nitems, i = load('arg0.after'), np.arange(6)\n\
        assert items.dtype.names == ('tag', 'at', 'grid') and items.itemsize == 48 and (items['tag'] == i).all()\n\
        assert items['at'][5].tolist() == [5, 0.5, -5] and (items['grid'][:, 1, 2] == -i).all()\n\
        assert load('arg1.after').dtype == np.int32 and load('arg1.after')[4].tolist() == [4, -4]\n\
        assert (load('arg2.after') == i.reshape(2, 3) + 0.25).all() and (load('arg2.before') == i.reshape(2, 3)).all()\n\
        np.save('items.npy', items)");
    scene
        .ok("clreplay run k.cl --global 1 --arg items=items.npy --arg pairs=1,2 --arg table=0")
        .says("pairs = [(0, 0)]");
    scene.exits(2, "clreplay export c --format npy -o x").says("overwrites nothing");
}

#[test]
fn images_become_pictures_and_arrays() {
    let scene = Scene::with_case("cases two_images");
    scene.ok("for format in png npy raw; do clreplay export c --format $format -o $format; done");
    scene.python(
        "from PIL import Image\narray = np.load('npy/0000-target/arg1.after.npy')\nassert array.shape == (8, 16, 4)\n\
        assert (np.asarray(Image.open('png/0000-target/arg1.after.png')) == array).all()\n\
        assert array.tobytes() == open('raw/0000-target/arg1.after.bin', 'rb').read()",
    );
    Scene::with_case("cases plain").exits(4, "clreplay export c --format png -o x").says("--type");
}

#[test]
fn the_c_export_fails_on_a_wrong_result() {
    let scene = Scene::with_case("cases odd_size");
    scene.ok("clreplay export c --format c -o x && make -s -C x/*");
    scene.edit("x/0000-target/kernel.cl", "; }", "; if (get_global_id(0) == 1006) out[1006]++; }");
    scene.exits(1, "x/*/replay").says("out: byte 1006").says("FAIL");
}

#[test]
fn oclgrind_finds_a_planted_race() {
    need!(tool("oclgrind-kernel"), "Oclgrind");
    let scene = Scene::with_case("cases local_arg");
    let simulate = "rm -rf x && clreplay export c --format oclgrind -o x 2>/dev/null && cd x/* && oclgrind-kernel --data-races kernel.sim";
    assert_eq!(scene.ok(simulate).err, "");
    scene.edit("c/0000-target/kernel.cl", "barrier(CLK_LOCAL_MEM_FENCE);", "");
    scene.attempt(simulate).says("data race");
    for case in ["struct_arg", "null_buffer", "quoted_options", "float3_arg"] {
        assert_eq!(Scene::with_case(&format!("cases {case}")).ok(simulate).err, "", "{case}");
    }
    Scene::with_case("cases image_1d").exits(3, "clreplay export c --format oclgrind -o x").says("images");
}

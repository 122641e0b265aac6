// What the applications lack: structs, variables, and declarations that hang on the compiler's macros.

#if defined(__opencl_c_fp64) && __clang_major__ >= 9
typedef double real;
#else
typedef float real;
#endif

typedef real pair __attribute__((ext_vector_type(2)));
typedef local float tile_t;
typedef sampler_t sampling;
typedef const int fixed;
enum kind { SOLID, LIQUID = 4, KINDS };

typedef struct {
    char tag;
#ifdef M_PI_F
    char behind_a_macro;
#endif
    float3 at;
    pair spin;
    short counts[KINDS][CHAR_BIT / 4];
    struct __attribute__((packed)) { uchar a; uint b; } tight;
    enum kind kind;
    int wide __attribute__((aligned(32)));
    global real *next;
} particle;

#ifdef __opencl_c_program_scope_global_variables
global int calls = 1, history[4];
static particle latest;
global int (*rows)[4];
constant int *cursor;
#endif
extern global int elsewhere;
constant int table[] = {1, 2};
constant int *constant start = table;
fixed limit = 3;

#ifdef __IMAGE_SUPPORT__
kernel void k(global particle *particles, tile_t *tile, read_only image2d_t picture, sampling s, real scale) {
#else
kernel void k(global particle *particles, global float *tile, global float *picture, int width, real scale) {
#endif
    static global uint seen;
    static constant uint first = 1;
    particles->kind = seen++ + first + latest.tag++;
}

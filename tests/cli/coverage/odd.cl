// Constructs in which a counter or a switch is easily out of place.
#define AT(p, i) (p)[(i) * 2]
typedef struct { float2 v; int n[3]; uchar c; } item;
enum mode { A, B, C };
constant float table[4] = {1, 2, 3, 4};
constant sampler_t smp = CLK_NORMALIZED_COORDS_FALSE | CLK_FILTER_NEAREST;
__attribute__((overloadable)) int twice(int x) { return 2 * x; }
__attribute__((overloadable)) float twice(float x) { return x + x; }
__attribute__((overloadable)) long twice(long x) { return x << 1; }
int pick(enum mode m, uint x) {
    switch (m) {
    case A: x += 3;
    case B: return x ^ 0xffffffffu;
    default: break;
    }
    switch (x) case 1 ... 5: x--;
    switch ((long)x - 9) { case -1: case -2: x = 77; }
    return x ?: 9;
}
kernel __attribute__((reqd_work_group_size(16,1,1))) void k(global float *out, global const float *in, global int *ints, local float *tile) {
    #pragma OPENCL FP_CONTRACT OFF
    const int N = 4;
    const float gain = 0.5f;
    constant int own[2] = {1, 2};
    local int count;
    float acc[N + 1];
    int i = get_global_id(0), l = get_local_id(0), unset;
    item it = { .v = (float2)(1.0f, i), .n = {1, i}, .c = 'a' };
    int big[8] = {0};
    if (l == 0) count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&count);
    __attribute__((opencl_unroll_hint(2)))
    for (int j = 0; j <= N; j++) acc[j] = table[j & 3] * gain + own[j % 2];
    if (i > 1000) return;
    __attribute__((opencl_unroll_hint))
    for (;;) { if (++big[1] > 3) break; else continue; }
    int g = 0;
again:
    g += 2;
    if (g < 7) goto again;
    do g--; while (g > 3);
    while (g) g >>= 1;
    float4 v = vload4(i % 4, in) * (float4)(2) - (float4)(1, 2, 3, -4.5f);
    int4 m = v > 3.0f && v < 20.0f;
    v = m ? v : -v;
    v.xy += it.v; v[2] *= M_PI_F; v.w /= 3;
    uchar4 u = convert_uchar4_sat(v) + (uchar)1; u <<= 1; u = ~u;
    global const float *p = i & 1 ? in + i : 0, *q = in + 3;
    q += 2; q++;
    bool b = p && !(p < q) || true == (i == 3);
    double d = 1e-3 * i + 0x1p-3;
    int se = ({ int t = i; if (t > 4) t = 4; t * 3; });
    size_t sz = sizeof(acc) / sizeof acc[0] + vec_step(v);
    event_t e = async_work_group_copy(tile, in, 16, 0);
    wait_group_events(1, &e);
    barrier(CLK_LOCAL_MEM_FENCE);
    unset = as_int(fmin(v.x, FLT_MAX)) & INT_MAX;
    AT(out, i) = dot(v, v) + acc[0] + acc[N] + twice(tile[l]) + (float)d + (any(m) ? 1 : 0)
        + (b
           ? *q
           : -1.f);
    out[2 * i + 1] = max(v.x, 2.0f), ints[i] = pick(i % 3, i) + twice(se) + sz + u.x + it.n[1] + it.c + big[1] + g + count + (unset >> 20) + 1[it.n];
}

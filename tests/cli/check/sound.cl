// Much that looks like a fault and is none, and forms that a rewriting could get wrong.
typedef global float *floats;
typedef struct { char tag; float3 where; } padded;
constant int first[] = { 1, 2 }, second[] = { 3, 4 };

floats pick(floats one, floats other, int which) { return which ? one : other; }
int nothing(void) { return 0; }
void swap(int *a, int *b) { int kept = *a; *a = *b; *b = kept; }

kernel void k(global float *restrict in, floats out, global padded *records, local float4 *tile) {
#pragma OPENCL FP_CONTRACT OFF
    int i = get_global_id(0), me = get_local_id(0), low = 1, high = 2;
    const int length = 2 + 2;
    float parts[length], *end = &parts[length], spare[8] __attribute__((aligned(16), unused)), (*rows)[2];
    float cosine, sine = sincos(in[i], &cosine);
    for (float *part = parts, one[1]; part != end; ) *part++ = one[0] = sine * sine + cosine * cosine;

    // The pointer leaves its buffer, and comes back.
    const global float *before, *both[2];
    before = both[1] = in - 100;
    float total = before[100 + i] + 0[parts] + sizeof in[1 << 20] + *pick(in, out + i, me & 1);
    total += *(global float *)((size_t)in + 4 * i);
    total += (me & 1 ? first : second)[me & 1] + nothing();
    swap(&low, &high);
    parts[low++] += 1;

    float4 lanes;
    lanes.xy = total;
    tile[me] = lanes;
    barrier(CLK_LOCAL_MEM_FENCE);
    total += tile[15 - me].y;
    total += select(0.0f, sqrt(in[i] - 9), in[i] > 9);
    total += i > 63 ? spare[0] : 0;
    switch (me) {
        case 2 - 1: total *= 2; break;
        default: { int late; late = high; total -= late; }
    }

    padded record;
    record.tag = 1;
    record.where = (float3)(NAN, 0.0f / 0.0f, total) * 2;
    records[i] = record;
    out[i] = total;
}

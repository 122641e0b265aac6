// A filter along a row, with a reduction in local memory. It has over 200 mutants, some of which stray or never end.
float weight(int distance, float sigma) { return exp(-0.5f * distance * distance / (sigma * sigma)); }

float tone(float x) {
    if (x < 0.25f) return 4.5f * x * x + 0.1f * x;
    if (x > 0.75f) return 1.0f - 2.0f * (1.0f - x) * (1.0f - x);
    return 0.3f + 1.2f * (x - 0.25f);
}

uint scrambled(uint x) {
    x ^= x >> 16;
    x *= 0x7feb352du;
    x ^= x >> 15;
    return (x * 3 + 1) & 1023;
}

float vignette(int x, int y, int width, int height) {
    float across = 2.0f * x / width - 1.0f, down = 2.0f * y / height - 1.0f;
    float radius = sqrt(across * across + down * down);
    return radius > 0.9f ? 1.0f - 0.4f * (radius - 0.9f) : 1.0f + 0.05f * cos(3.0f * radius) - 0.02f * across;
}

kernel void filter(global const float *in, global float *out, global float *sums, int width, int height) {
    local float partial[64];
    int x = get_global_id(0), y = get_global_id(1), own = get_local_id(0);
    float sum = 0, total = 0;
    for (int dx = -3; dx <= 3; dx++) {
        int at = min(max(x + dx, 0), width - 1);
        sum += weight(dx, 1.5f) * in[y * width + at];
        total += weight(dx, 1.5f);
    }
    float above = y > 0 ? in[(y - 1) * width + x] : 0.0f;
    float below = y + 1 < height ? in[(y + 1) * width + x] : 0.0f;
    float value = tone(sum / total / (width * height)) + 0.001f * (below - above) + scrambled(y * width + x) / 4096.0f;
    value *= vignette(x, y, width, height) + 0.125f * (own & 3);
    int steps = 0;
    for (uint n = x + 2 * y + 1; n != 1 && steps < 50; steps++) n = n % 2 ? 3 * n + 1 : n / 2;
    out[y * width + x] = value + 0.01f * steps - 0.002f * (x % 5) * (y % 3);

    partial[own] = value * value + 0.5f;
    for (int half_of = 32; half_of > 0; half_of /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own < half_of) partial[own] += partial[own + half_of];
    }
    if (own == 0) sums[y * get_num_groups(0) + get_group_id(0)] = partial[0] / 64 - 1;
}

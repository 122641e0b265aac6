// Brightens a picture, and compresses what lies above a limit.
kernel void shade(global const float *in, global float *out, float limit) {
    int i = get_global_id(0);
    float value = 2.0f * in[i] + 1.0f;
    if (value > limit)
        value = limit + 0.25f * (value - limit);
    out[i] = value;
}

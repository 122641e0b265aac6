// What the noisy operations of all types share.

// They measure their own rounding errors, which a fused operation would hide.
#pragma OPENCL FP_CONTRACT OFF

#if __OPENCL_C_VERSION__ >= 120
#define CLREPLAY_STATIC static
#else
#define CLREPLAY_STATIC
#endif

// Channel data types and orders, counted from the first of each.
#define CLREPLAY_HALF_FLOAT 13
#define CLREPLAY_IS_SRGB(order) ((order) >= 15 && (order) <= 18)

// A number from -1 to 1.
CLREPLAY_STATIC float clreplay_draw(uint key, uint seed) {
    uint hash = (key ^ (seed * 0x9e3779b1u)) * 0x2c1b3c6du;
    hash = (hash ^ (hash >> 15)) * 0x297a2d39u;
    return (float)(int)(hash ^ (hash >> 16)) * 0x1p-31f;
}

// Where between its bounds a built-in function errs on one value.
CLREPLAY_STATIC float clreplay_lean(uint function, uint key, uint seed) {
    if (seed & CLREPLAY_LEANS_OUT) return 1.0f;
    if (seed & CLREPLAY_LEANS_IN) return -1.0f;
    if (seed & CLREPLAY_LEANS) return copysign(1.0f, clreplay_draw(function, seed));
    return clreplay_draw(function + key, seed);
}

// The distance between two values that a normalized channel can hold, near one value. It is 0 for other channels.
CLREPLAY_STATIC float clreplay_channel_step(float value, uint format, uint order) {
    if (CLREPLAY_IS_SRGB(order)) {
        // The slope of the curve, to within a third.
        return fmax(1 / 12.92f, 2.275f * sqrt(fabs(value))) / 255;
    }
    switch (format) {
    case 0: return 1.0f / 127;
    case 1: return 1.0f / 32767;
    case 2: return 1.0f / 255;
    case 3: return 1.0f / 65535;
    case 4: case 5: return 1.0f / 31;
    case 6: case 16: return 1.0f / 1023;
    default: return 0;
    }
}

// Some devices round to the nearest `half`, and some towards zero. This leaves the one at hand nothing to round.
CLREPLAY_STATIC float clreplay_as_half_channel(float value, uint seed) {
    if ((seed & CLREPLAY_FLUSHES) && fabs(value) < 0x1p-14f) return copysign(0.0f, value);

    ushort bits;
    if (clreplay_lean(6, 0, seed) > 0) {
        vstore_half_rte(value, 0, (half *)&bits);
    } else {
        vstore_half_rtz(value, 0, (half *)&bits);
    }
    return vload_half(0, (half *)&bits);
}

#include "weights.h"

kernel void blur(global const float *src, global float *dst, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (int dy = -RADIUS; dy <= RADIUS; dy++) {
        for (int dx = -RADIUS; dx <= RADIUS; dx++) {
            int column = clamp(x + dx, 0, width - 1), row = clamp(y + dy, 0, height - 1);
            sum += weight[dx + RADIUS] * weight[dy + RADIUS] * src[row * width + column];
        }
    }
    dst[y * width + x] = sum;
}

kernel void threshold(global const float *src, global uchar *mask, float level) {
    size_t i = get_global_id(0);
    mask[i] = src[i] > level ? 255 : 0;
}

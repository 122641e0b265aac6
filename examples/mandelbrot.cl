/* Writes red, green and blue from 0 to 1 for each pixel. The set itself is black. */
kernel void mandelbrot(global float *rgb, int most_steps) {
    size_t x = get_global_id(0), y = get_global_id(1), width = get_global_size(0), height = get_global_size(1);
    float2 c = (float2)(x - 0.7f * width, y - 0.5f * height) * (3.2f / width), z = 0;
    int steps = 0;
    for (; steps < most_steps && dot(z, z) < 4; steps++) z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
    float t = steps < most_steps ? sqrt((float)steps / most_steps) : 0;
    vstore3((float3)(t * t, t, sqrt(t)), y * width + x, rgb);
}

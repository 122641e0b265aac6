#define RADIUS 2

constant float weight[2 * RADIUS + 1] = {0.06f, 0.24f, 0.4f, 0.24f, 0.06f};

typedef struct { uchar tag; float3 at; } item;

kernel void target(global item *items, float step) {
    items[get_global_id(0)].at.y = get_global_id(0) * step;
}

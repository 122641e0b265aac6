/* Each work-group adds up its own block through local memory. The group's size is a power of two. */
kernel void block_sum(global const int *in, global int *sums, local int *tile) {
    size_t item = get_local_id(0);
    tile[item] = in[get_global_id(0)];
    for (size_t step = get_local_size(0) / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < step) tile[item] += tile[item + step];
    }
    if (item == 0) sums[get_group_id(0)] = tile[0];
}

// The launch is one row of the sampled groups, and these give each the ids that it has in the whole dispatch.
static __constant size_t clreplay_groups[][3] = { GROUPS };
static __constant size_t clreplay_global[3] = GLOBAL, clreplay_offset[3] = OFFSET;

static size_t clreplay_group_id(uint axis) { return axis < 3 ? clreplay_groups[get_group_id(AXIS)][axis] : 0; }
static size_t clreplay_global_size(uint axis) { return axis < 3 ? clreplay_global[axis] : 1; }
static size_t clreplay_global_offset(uint axis) { return axis < 3 ? clreplay_offset[axis] : 0; }
static size_t clreplay_num_groups(uint axis) { return (clreplay_global_size(axis) - 1) / get_local_size(axis) + 1; }
static size_t clreplay_place(uint axis) { return clreplay_group_id(axis) * get_local_size(axis) + get_local_id(axis); }
static size_t clreplay_global_id(uint axis) { return clreplay_place(axis) + clreplay_global_offset(axis); }
static size_t clreplay_global_linear_id(void) {
    return (clreplay_place(2) * clreplay_global[1] + clreplay_place(1)) * clreplay_global[0] + clreplay_place(0);
}

#define get_group_id clreplay_group_id
#define get_global_size clreplay_global_size
#define get_global_offset clreplay_global_offset
#define get_num_groups clreplay_num_groups
#define get_global_id clreplay_global_id
#define get_global_linear_id clreplay_global_linear_id

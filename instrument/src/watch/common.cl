// What every watched unit starts with. log.rs has the same layout.

#if __OPENCL_C_VERSION__ >= 120
#define CLREPLAY_INLINE static inline __attribute__((always_inline))
#define CLREPLAY_APART static __attribute__((noinline))
#else
#define CLREPLAY_INLINE __attribute__((always_inline))
#define CLREPLAY_APART __attribute__((noinline))
#endif

#define CLREPLAY_NO_OBJECT 0xffffffffu

typedef struct { ulong before, size, fill; } clreplay_object;
typedef struct { ulong item; long position; ulong limit; uint object, width; } clreplay_sighting;
typedef struct { uint items, lowest, taken, became_a_number; clreplay_sighting sightings[CLREPLAY_SIGHTINGS]; } clreplay_tally;

// The addresses and sizes of the reachable allocations follow it.
typedef struct {
    char zeros[CLREPLAY_SINK], waste[CLREPLAY_SINK];
    ulong reachable;
    // These, and the like in the state, are for a program with mutants.
    uint mutant, usual_rounds, most_rounds, mishaps;
    clreplay_object objects[CLREPLAY_OBJECTS];
    clreplay_tally tallies[CLREPLAY_SITES];
} clreplay_log;

typedef struct {
    __global clreplay_log *log;
    ulong item;
    // After a stray access, the work-item's values are not those of the real kernel.
    uint has_strayed;
    uint mutant, rounds, allowed_rounds;
    uint reported[(CLREPLAY_SITES + 31) / 32];
    CLREPLAY_BOUNDS
} clreplay_state;

#define CLREPLAY_STATE __private clreplay_state *clreplay

// A pointer, which `check` moves to a harmless place if `size` bytes behind it are out of bounds.
#define CLREPLAY_POINTER(check, space, pointer, size, verb, site) \
    ((__typeof__((pointer) + 0))check((space char *)(pointer), size, verb, site, clreplay))
#define CLREPLAY_LVALUE(check, space, lvalue, verb, site) \
    (*CLREPLAY_POINTER(check, space, &lvalue, sizeof lvalue, verb, site))

CLREPLAY_INLINE void clreplay_begin(__global clreplay_log *log, CLREPLAY_STATE) {
    ulong plane = get_global_id(2) - get_global_offset(2);
    ulong row = plane * get_global_size(1) + (get_global_id(1) - get_global_offset(1));
    clreplay->item = row * get_global_size(0) + (get_global_id(0) - get_global_offset(0));
    clreplay->log = log;
    clreplay->mutant = log->mutant;
}

// Only a work-item that is lower than all before it leaves a sighting, and each in a place of its own.
CLREPLAY_APART void clreplay_record(__global clreplay_tally *tally, ulong item, uint object, long position, uint width, ulong limit) {
    atomic_inc(&tally->items);
    uint rank = 0xffffffffu - (uint)(item < 0xfffffffeu ? item : 0xfffffffeu);
    if (atomic_max(&tally->lowest, rank) >= rank) return;
    uint place = atomic_inc(&tally->taken);
    if (place >= CLREPLAY_SIGHTINGS) return;

    __global clreplay_sighting *sighting = &tally->sightings[place];
    sighting->item = item;
    sighting->object = object;
    sighting->position = position;
    sighting->width = width;
    sighting->limit = limit;
}

CLREPLAY_INLINE void clreplay_report(uint site, uint object, long position, uint width, ulong limit, CLREPLAY_STATE) {
    uint bit = 1u << (site % 32);
    if (clreplay->reported[site / 32] & bit) return;
    clreplay->reported[site / 32] |= bit;
    clreplay_record(&clreplay->log->tallies[site], clreplay->item, object, position, width, limit);
}

CLREPLAY_INLINE void clreplay_stray(uint site, uint object, long position, uint width, ulong limit, CLREPLAY_STATE) {
    clreplay->has_strayed = 1;
    if (CLREPLAY_REPORTS_STRAYS) clreplay_report(site, object, position, width, limit, clreplay);
}

CLREPLAY_INLINE bool clreplay_holds(ulong start, ulong size, ulong address, ulong width) {
    return (width <= size) & (address - start <= size - width);
}

CLREPLAY_APART bool clreplay_is_reachable(__global clreplay_log *log, ulong address, ulong width) {
    __global ulong *ranges = (__global ulong *)(log + 1);
    for (ulong i = 0; i < log->reachable; i++)
        if (clreplay_holds(ranges[2 * i], ranges[2 * i + 1], address, width)) return true;
    return false;
}

// The object that a stray access is nearest to, and the start of one that is large enough for it.
typedef struct { ulong distance, start, size, refuge; uint object; } clreplay_miss;

CLREPLAY_INLINE void clreplay_consider(__private clreplay_miss *miss, uint object, ulong start, ulong size, ulong address, ulong width) {
    ulong distance = address < start ? start - address : address - start > size ? address - start - size : 0;
    if (distance < miss->distance) {
        miss->distance = distance;
        miss->start = start;
        miss->size = size;
        miss->object = object;
    }
    if (width <= size) miss->refuge = start;
}

CLREPLAY_INLINE long clreplay_index(long index, ulong length, uint site, CLREPLAY_STATE) {
    if ((ulong)index < length) return index;
    clreplay_stray(site, CLREPLAY_NO_OBJECT, index, 0, length, clreplay);
    return 0;
}

CLREPLAY_INLINE int clreplay_axis(int coordinate, int size, uint axis, uint site, CLREPLAY_STATE) {
    if ((uint)coordinate < (uint)size) return coordinate;
    clreplay_stray(site, CLREPLAY_NO_OBJECT, coordinate, axis, size, clreplay);
    return 0;
}

CLREPLAY_INLINE int clreplay_pixel1(int at, int width, uint site, CLREPLAY_STATE) {
    return clreplay_axis(at, width, 0, site, clreplay);
}

CLREPLAY_INLINE int2 clreplay_pixel2(int2 at, int width, int height, uint site, CLREPLAY_STATE) {
    return (int2)(clreplay_pixel1(at.x, width, site, clreplay), clreplay_axis(at.y, height, 1, site, clreplay));
}

CLREPLAY_INLINE int4 clreplay_pixel3(int4 at, int width, int height, int depth, uint site, CLREPLAY_STATE) {
    return (int4)(clreplay_pixel2(at.xy, width, height, site, clreplay), clreplay_axis(at.z, depth, 2, site, clreplay), 0);
}

#define CLREPLAY_FILL(object) (clreplay->log->objects[object].fill)

CLREPLAY_INLINE void clreplay_fill_private(__private char *start, size_t size, ulong fill) {
    for (size_t i = 0; i < size; i++) start[i] = (char)(fill >> i % 8 * 8);
}

// The group shares the work, so a barrier must follow.
CLREPLAY_INLINE void clreplay_fill_local(__local char *start, size_t size, ulong fill) {
    size_t own = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
    size_t items = get_local_size(0) * get_local_size(1) * get_local_size(2);
    for (size_t i = own; i < size; i += items) start[i] = (char)(fill >> i % 8 * 8);
}

// Where the fill shows in a value: in all of it, or in one of its words. Else it is `width`.
#define CLREPLAY_FIND_FILL(name, space) \
    CLREPLAY_INLINE ulong name(space char *value, ulong width, char fill) { \
        ulong word = width < 4 ? width : 4, run = 0; \
        for (ulong i = 0; i < width; i++) { \
            run = value[i] == fill ? run + 1 : 0; \
            if (run >= word && (i + 1) % word == 0) return i + 1 - word; \
        } \
        return width; \
    }
CLREPLAY_FIND_FILL(clreplay_find_fill_global, __global)
CLREPLAY_FIND_FILL(clreplay_find_fill_local, __local)
CLREPLAY_FIND_FILL(clreplay_find_fill_constant, __constant)
CLREPLAY_FIND_FILL(clreplay_find_fill_private, )
#define clreplay_find_fill_generic clreplay_find_fill_private

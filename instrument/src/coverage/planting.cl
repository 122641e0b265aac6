// What a unit with mutants starts with. A work-item counts the rounds of all its loops, so that none goes on for ever.

// The rounds that a work-item may make before it asks again, or 0 if the run counts as a hang.
CLREPLAY_APART uint clreplay_allow_rounds(__global clreplay_log *log, uint rounds) {
    uint more = add_sat(rounds, max(rounds, 64u));
    if (!log->mutant) {
        atomic_max(&log->usual_rounds, more);
        return more;
    }
    // The first work-item that hangs ends the others, and so the cost of a hang does not grow with the range.
    if (rounds > log->most_rounds) atomic_or(&log->mishaps, CLREPLAY_HANG);
    if (*(volatile __global uint *)&log->mishaps) return 0;
    return max(more, log->usual_rounds);
}

CLREPLAY_INLINE int clreplay_goes_on(CLREPLAY_STATE) {
    if (++clreplay->rounds > clreplay->allowed_rounds)
        clreplay->allowed_rounds = clreplay_allow_rounds(clreplay->log, clreplay->rounds);
    return clreplay->allowed_rounds != 0;
}

// On NVIDIA's devices a misaligned access ends the whole context. Here it is noted as a crash, and aligned.
#ifdef __NV_CL_C_VERSION
#define CLREPLAY_ALIGNED(name, space) \
    CLREPLAY_INLINE space char *name(space char *pointer, size_t alignment, CLREPLAY_STATE) { \
        size_t excess = (size_t)pointer % alignment; \
        if (excess) atomic_or(&clreplay->log->mishaps, CLREPLAY_CRASH); \
        return pointer - excess; \
    }
CLREPLAY_ALIGNED(clreplay_aligned__global, __global)
CLREPLAY_ALIGNED(clreplay_aligned__local, __local)
CLREPLAY_ALIGNED(clreplay_aligned__constant, __constant)
CLREPLAY_ALIGNED(clreplay_aligned, )

#undef CLREPLAY_POINTER
#define CLREPLAY_POINTER(check, space, pointer, size, verb, site) \
    ((__typeof__((pointer) + 0))check( \
        clreplay_aligned##space((space char *)(pointer), __alignof__(*(pointer)), clreplay), size, verb, site, clreplay))
#endif

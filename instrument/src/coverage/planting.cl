// What a unit with mutants starts with. A work-item counts the rounds of all its loops, so that none goes on for ever.

// The rounds that a work-item may make before it asks again, or 0 if the run counts as a hang.
CLREPLAY_APART uint clreplay_allow_rounds(__global clreplay_log *log, uint rounds) {
    uint more = add_sat(rounds, max(rounds, 64u));
    if (!log->mutant) {
        atomic_max(&log->usual_rounds, more);
        return more;
    }
    // The first work-item that hangs ends the others, and so the cost of a hang does not grow with the range.
    if (rounds > log->most_rounds) atomic_or(&log->hangs, 1);
    if (*(volatile __global uint *)&log->hangs) return 0;
    return max(more, log->usual_rounds);
}

CLREPLAY_INLINE int clreplay_goes_on(CLREPLAY_STATE) {
    if (++clreplay->rounds > clreplay->allowed_rounds)
        clreplay->allowed_rounds = clreplay_allow_rounds(clreplay->log, clreplay->rounds);
    return clreplay->allowed_rounds != 0;
}

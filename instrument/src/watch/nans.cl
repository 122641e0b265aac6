// A NaN carries the number of the site that made it. `from` gathers the NaNs among an operation's operands, as the
// bits of a positive float; devices differ in which they pass on.

#define CLREPLAY_INFINITY 0x7f800000u
#define CLREPLAY_QUIET 0x7fc00000u

CLREPLAY_INLINE uint clreplay_origin(uint from, uint site, CLREPLAY_STATE) {
    if (from > CLREPLAY_INFINITY) return from;
    if (clreplay->has_strayed) return CLREPLAY_QUIET;
    clreplay_report(site, CLREPLAY_NO_OBJECT, 0, 0, 0, clreplay);
    return CLREPLAY_NAN_TAG | site << 3;
}

CLREPLAY_INLINE void clreplay_escape(uint bits, CLREPLAY_STATE) {
    uint site = bits >> 3 & 0xffff;
    if (bits == (CLREPLAY_NAN_TAG | site << 3) && site < CLREPLAY_SITES) clreplay->log->tallies[site].became_a_number = 1;
}

#define clreplay_bits_float(x) (as_uint(x) & 0x7fffffffu)
#define clreplay_nan_float(bits) as_float(bits)

#define clreplay_bits_double(x) ((x) != (x) ? CLREPLAY_QUIET | ((uint)(as_ulong(x) >> 32) & 0x7ffff) << 3 : 0)
#define clreplay_nan_double(bits) as_double((ulong)(0x7ff80000u | (bits & 0x3fffff) >> 3) << 32)

// A half has no room for a site.
#define clreplay_bits_half(x) ((x) != (x) ? CLREPLAY_QUIET : 0)
#define clreplay_nan_half(bits) (clreplay_escape(bits, clreplay), as_half((ushort)0x7e00))

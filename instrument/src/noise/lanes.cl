// The noisy operations on one lane. This text is repeated for each type, with these names replaced:
//
//   NUMBER, BITS   the type, and the unsigned integer of its size
//   WIDE           the type to calculate in, which is `float` for `half`
//   FRACTION       the bits of its fraction
//   REACH          the ULP by which an operation that is rounded correctly may move

#define CLREPLAY_SIGN_NUMBER ((BITS)1 << (8 * sizeof(BITS) - 1))
#define CLREPLAY_LOW_PART_NUMBER (((BITS)1 << FRACTION) - 1)
// A number whose last bits are zero is not that short by chance: it is exact, and sums of such are in any order.
#define CLREPLAY_SPARE_BITS_NUMBER (((BITS)1 << FRACTION / 3) - 1)
#define CLREPLAY_MAGNITUDE_NUMBER(x) ((BITS)(as_BITS(x) & (CLREPLAY_SIGN_NUMBER - 1)))
#define CLREPLAY_EXPONENT_NUMBER(x) ((BITS)(CLREPLAY_MAGNITUDE_NUMBER(x) & ~CLREPLAY_LOW_PART_NUMBER))

// It has no sign, so that negating the operands only negates the result.
CLREPLAY_STATIC uint clreplay_key_NUMBER(NUMBER x) {
    BITS bits = CLREPLAY_MAGNITUDE_NUMBER(x);
    return (uint)(sizeof(BITS) > 4 ? bits ^ (bits >> (4 * sizeof(BITS))) : bits);
}

CLREPLAY_STATIC WIDE clreplay_ulp_NUMBER(NUMBER x) {
    BITS exponent = max(CLREPLAY_EXPONENT_NUMBER(x), (BITS)(CLREPLAY_LOW_PART_NUMBER + 1));
    return (WIDE)as_NUMBER(exponent) * (WIDE)0x1p-FRACTIONf;
}

CLREPLAY_STATIC NUMBER clreplay_lane_flush_NUMBER(NUMBER x, uint seed) {
    bool flushes = CLREPLAY_MAY_FLUSH_NUMBER && (seed & CLREPLAY_FLUSHES) && CLREPLAY_EXPONENT_NUMBER(x) == 0;
    return flushes ? as_NUMBER((BITS)(as_BITS(x) & CLREPLAY_SIGN_NUMBER)) : x;
}

// A result with an error added, unless that is not wanted or leaves the finite numbers.
CLREPLAY_STATIC NUMBER clreplay_shift_NUMBER(NUMBER result, WIDE error, bool wanted, uint seed) {
    NUMBER shifted = (NUMBER)((WIDE)result + error);
    bool is_taken = wanted && seed != 0 && isfinite(shifted);
    return clreplay_lane_flush_NUMBER(is_taken ? shifted : result, seed);
}

// Rounds the exact value, `result + residual`, after a move to some `side` from -1 to 1. The mean of all moves is
// exact, so a bias of plain rounding shows too.
CLREPLAY_STATIC NUMBER clreplay_round_NUMBER(
    NUMBER result, WIDE residual, WIDE ulp, float side, bool wanted, uint seed
) {
    WIDE error = residual + copysign(ulp, (WIDE)result) * (REACH * side);
    return clreplay_shift_NUMBER(result, error, wanted, seed);
}

// Whether it is one of the numbers that are added in order to round to an integer.
CLREPLAY_STATIC bool clreplay_is_rounder_NUMBER(NUMBER x) {
    BITS first_fraction_bit = (BITS)1 << (FRACTION - 1);
    return (CLREPLAY_MAGNITUDE_NUMBER(x) & ~first_fraction_bit) == as_BITS((NUMBER)0x1pFRACTIONf);
}

CLREPLAY_STATIC NUMBER clreplay_lane_add_NUMBER(NUMBER a, NUMBER b, int term, uint seed) {
    a = clreplay_lane_flush_NUMBER(a, seed);
    b = clreplay_lane_flush_NUMBER(b, seed);
    WIDE sum = (WIDE)a + (WIDE)b;
    WIDE from_b = sum - (WIDE)a;
    NUMBER result = (NUMBER)sum;
    WIDE residual = (sum - (WIDE)result) + (((WIDE)a - (sum - from_b)) + ((WIDE)b - from_b));

    bool has_spare_bits = ((as_BITS(a) | as_BITS(b) | as_BITS(result)) & CLREPLAY_SPARE_BITS_NUMBER) == 0;
    bool are_integers = trunc((WIDE)a) == (WIDE)a && trunc((WIDE)b) == (WIDE)b;
    bool has_a_zero = a == 0 || b == 0 || result == 0;
    bool depends_on_order = term != CLREPLAY_ALONE && !has_a_zero && !has_spare_bits && !are_integers;
    bool rounds = residual != 0 && !clreplay_is_rounder_NUMBER(a) && !clreplay_is_rounder_NUMBER(b);

    bool is_free = term == CLREPLAY_OF_FREE_SUM || (CLREPLAY_IS_RELAXED && term != CLREPLAY_ALONE);
    WIDE ulp = clreplay_ulp_NUMBER(result);
    WIDE largest_ulp = fmax(ulp, fmax(clreplay_ulp_NUMBER(a), clreplay_ulp_NUMBER(b)));

    // A tree adds equals, and rounds less often than a loop over the same terms. So there the moves also add up.
    bool adds_equals = is_free && fabs((WIDE)result) > 1.5f * fmax(fabs((WIDE)a), fabs((WIDE)b));
    uint key = clreplay_key_NUMBER(result) + 0x10001u * (clreplay_key_NUMBER(a) ^ clreplay_key_NUMBER(b));
    float side = adds_equals && (seed & CLREPLAY_LEANS_OUT) ? 1.0f : clreplay_draw(key, seed);

    // A long sum has so many roundings that they need no help to cover another order's.
    bool accumulates = is_free && (a < 0) == (b < 0) && 64 * fmin(fabs((WIDE)a), fabs((WIDE)b)) < fabs((WIDE)result);
    if (accumulates) side /= REACH;

    bool is_wanted = residual != 0 ? rounds : depends_on_order;
    return clreplay_round_NUMBER(result, residual, is_free ? largest_ulp : ulp, side, is_wanted, seed);
}

CLREPLAY_STATIC NUMBER clreplay_lane_multiply_NUMBER(
    NUMBER a, NUMBER b, uint is_on_right, bool is_by_constant, uint seed
) {
    a = clreplay_lane_flush_NUMBER(a, seed);
    b = clreplay_lane_flush_NUMBER(b, seed);
    NUMBER result = (NUMBER)((WIDE)a * (WIDE)b);
    WIDE residual = fma((WIDE)a, (WIDE)b, -(WIDE)result);

    // The residual of a tiny product is too small to be told from zero.
    bool is_tiny = clreplay_ulp_NUMBER(result) * (WIDE)0x1p-FRACTIONf == 0 && result != 0;
    bool has_fractions = (as_BITS(a) & CLREPLAY_LOW_PART_NUMBER) && (as_BITS(b) & CLREPLAY_LOW_PART_NUMBER);
    bool has_rounded_constant = is_by_constant && result != 0 && (as_BITS(b) & CLREPLAY_SPARE_BITS_NUMBER) != 0;
    bool rounds = residual != 0 || (is_tiny && has_fractions) || has_rounded_constant;
    uint key = clreplay_key_NUMBER(result) ^ (is_on_right << 31);
    return clreplay_round_NUMBER(result, residual, clreplay_ulp_NUMBER(result), clreplay_draw(key, seed), rounds, seed);
}

CLREPLAY_STATIC NUMBER clreplay_lane_result_NUMBER(
    NUMBER result, float ulps, float ulps_per_octave, float absolute, bool is_at_most_one, uint function, uint seed
) {
    int octaves = (int)(CLREPLAY_EXPONENT_NUMBER(result) >> FRACTION) - (int)(as_BITS((NUMBER)1) >> FRACTION);
    WIDE bound = (ulps + ulps_per_octave * (float)abs(octaves)) * clreplay_ulp_NUMBER(result) + absolute;
    WIDE error = bound * clreplay_lean(function, clreplay_key_NUMBER(result), seed);
    if (is_at_most_one) error = fmin(error, 1 - fabs((WIDE)result));
    return clreplay_shift_NUMBER(result, result < 0 ? -error : error, result != 0 || absolute != 0, seed);
}

// Products of many such factors near 1 are common, and the whole bound on each would add up to several percent.
CLREPLAY_STATIC NUMBER clreplay_lane_rough_exponential_NUMBER(NUMBER result, float ulps, float slope, uint seed) {
    float share = fmin(slope * fmax(fabs((float)result - 1), 0x1p-12f), 1.0f);
    return clreplay_lane_result_NUMBER(result, result == 1 ? 0 : fmax(share * ulps, 3.0f), 0.5f, 0, false, 2, seed);
}

CLREPLAY_STATIC NUMBER clreplay_lane_divide_NUMBER(NUMBER a, NUMBER b, uint seed) {
    a = clreplay_lane_flush_NUMBER(a, seed);
    b = clreplay_lane_flush_NUMBER(b, seed);
    NUMBER result = a / b;
    WIDE residual = fma(-(WIDE)result, (WIDE)b, (WIDE)a) / (WIDE)b;
    float side = clreplay_draw(clreplay_key_NUMBER(result), seed);
    return clreplay_round_NUMBER(result, residual, clreplay_ulp_NUMBER(result), side, residual != 0, seed);
}

// Such a division may be inexact even where the quotient is an integer, unless it is by a power of two.
CLREPLAY_STATIC NUMBER clreplay_lane_divide_roughly_NUMBER(NUMBER a, NUMBER b, float ulps, uint seed) {
    a = clreplay_lane_flush_NUMBER(a, seed);
    b = clreplay_lane_flush_NUMBER(b, seed);
    bool only_scales = (as_BITS(b) & CLREPLAY_LOW_PART_NUMBER) == 0;
    return clreplay_lane_result_NUMBER(a / b, only_scales ? 0 : ulps, 0, 0, false, 1, seed);
}

CLREPLAY_STATIC NUMBER clreplay_lane_mad_NUMBER(NUMBER a, NUMBER b, NUMBER c, uint seed) {
    return clreplay_lane_add_NUMBER(clreplay_lane_multiply_NUMBER(a, b, 0, false, seed), c, CLREPLAY_OF_FREE_SUM, seed);
}

// It is the same mathematics as `a * b + c`, except where it asks for the rounding error of the product.
CLREPLAY_STATIC NUMBER clreplay_lane_fma_NUMBER(NUMBER a, NUMBER b, NUMBER c, uint seed) {
    NUMBER fused = fma(a, b, c);
    NUMBER apart = clreplay_lane_mad_NUMBER(a, b, c, seed);
    bool is_an_error_term = fabs((WIDE)fused) <= 4 * clreplay_ulp_NUMBER(c);
    return seed == 0 || is_an_error_term ? clreplay_lane_flush_NUMBER(fused, seed) : apart;
}

// Vendors use either formula.
CLREPLAY_STATIC NUMBER clreplay_lane_mix_NUMBER(NUMBER x, NUMBER y, NUMBER share, uint seed) {
    if (seed & CLREPLAY_LEANS) {
        NUMBER rest = clreplay_lane_add_NUMBER(1, -share, CLREPLAY_ALONE, seed);
        return clreplay_lane_mad_NUMBER(y, share, clreplay_lane_multiply_NUMBER(x, rest, 1, false, seed), seed);
    }
    return clreplay_lane_mad_NUMBER(clreplay_lane_add_NUMBER(y, -x, CLREPLAY_ALONE, seed), share, x, seed);
}

CLREPLAY_STATIC NUMBER clreplay_lane_determinant_NUMBER(NUMBER a, NUMBER b, NUMBER c, NUMBER d, uint seed) {
    NUMBER left = clreplay_lane_multiply_NUMBER(a, b, 0, false, seed);
    NUMBER right = clreplay_lane_multiply_NUMBER(c, d, 1, false, seed);
    return clreplay_lane_add_NUMBER(left, -right, CLREPLAY_ALONE, seed);
}

CLREPLAY_STATIC NUMBER clreplay_lane_as_single_NUMBER(NUMBER x, uint seed) {
    float single = (float)x;
    WIDE ulp = as_float(as_uint(single) & 0x7f800000u) * 0x1p-23f;
    return clreplay_round_NUMBER(x, 0, ulp, clreplay_draw(clreplay_key_NUMBER(x), seed), single != x, seed);
}

CLREPLAY_STATIC NUMBER clreplay_lane_reordered_NUMBER(NUMBER x, float ulps, uint seed) {
    bool is_exact_in_any_order = (as_BITS(x) & 255) == 0 || trunc((WIDE)x) == (WIDE)x;
    WIDE error = ulps * clreplay_ulp_NUMBER(x) * clreplay_draw(clreplay_key_NUMBER(x), seed);
    return clreplay_shift_NUMBER(x, error, !is_exact_in_any_order, seed);
}

CLREPLAY_STATIC NUMBER clreplay_lane_add_error_NUMBER(NUMBER a, NUMBER b, uint seed) {
    NUMBER error = clreplay_lane_add_NUMBER(a, b, CLREPLAY_OF_FREE_SUM, seed) - (a + b);
    // Adding this changes nothing, not even the sign of a zero.
    return isfinite(error) && error != 0 ? error : (NUMBER)-0.0f;
}

// At the centre of a texel, nothing is blended along this axis.
CLREPLAY_STATIC NUMBER clreplay_lane_corner_NUMBER(NUMBER x, NUMBER extent, NUMBER axis, uint seed) {
    WIDE texels = x * extent;
    WIDE centre_below = floor(texels - 0.5f) + 0.5f;
    if (axis == 0 || texels == centre_below) return x;
    return (centre_below + (clreplay_draw(clreplay_key_NUMBER(x) + (uint)axis, seed) > 0 ? 1 : 0)) / extent;
}

CLREPLAY_STATIC NUMBER clreplay_lane_channel_read_NUMBER(NUMBER x, uint format, uint order, uint seed) {
    float step = clreplay_channel_step((float)x, format, order);
    if (step == 0 || x == 0 || fabs((WIDE)x) == 1) return clreplay_lane_flush_NUMBER(x, seed);
    return clreplay_lane_result_NUMBER(x, 1.5f, 0, CLREPLAY_IS_SRGB(order) ? step / 2 : 0, false, 3, seed);
}

// Hardware rounds the weight of each texel, and blends in 16 bits unless the channels are `float`.
CLREPLAY_STATIC NUMBER clreplay_lane_channel_filtered_NUMBER(
    NUMBER x, NUMBER corner, uint format, uint order, uint seed
) {
    float by_weight = 2 * fabs((float)corner - (float)x) / CLREPLAY_FILTER_STEPS;
    float by_blending = clreplay_channel_step((float)x, format, order) != 0 && x != 0 ? 1.0f / 65535 : 0;
    float ulps = sizeof(NUMBER) == 2 ? 1 : format == CLREPLAY_HALF_FLOAT ? 4096 : 4;

    NUMBER converted = clreplay_lane_channel_read_NUMBER(x, format, order, seed);
    return clreplay_lane_result_NUMBER(converted, ulps, 0, by_weight + by_blending, false, 4, seed);
}

// A normalized channel may be off by 0.6 steps, which is 0.1 more than rounding to the nearest.
CLREPLAY_STATIC NUMBER clreplay_lane_channel_written_NUMBER(NUMBER x, uint format, uint order, uint seed) {
    if (format == CLREPLAY_HALF_FLOAT && seed != 0) return (NUMBER)clreplay_as_half_channel((float)x, seed);

    float step = clreplay_channel_step((float)x, format, order);
    WIDE error = 0.1f * step * clreplay_lean(5, clreplay_key_NUMBER(x), seed);
    return clreplay_shift_NUMBER(x, error, step != 0, seed);
}

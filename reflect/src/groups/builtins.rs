//! Which names of OpenCL C have to do with groups, and which are known not to.

use clreplay_compare::Type;

/// How the built-in functions start whose results depend on the group. A program may overload them.
const OF_GROUPS: &str = "get_local_ get_enqueued_ get_group_id get_num_groups get_num_sub_groups get_sub_group_ \
    get_max_sub_group_ work_group_ sub_group_ intel_sub_group_ async_work_group_ wait_group_events";

/// The keywords and types that may stand in front of a bracket.
const KEYWORDS: &str = "if else for while do switch case return sizeof vec_step typeof __typeof __typeof__ __alignof \
    __alignof__ _Alignof _Alignas _Static_assert _Generic _Pragma struct union enum const volatile restrict __restrict \
    __restrict__ global __global constant __constant private __private generic __generic void bool signed unsigned \
    size_t ptrdiff_t intptr_t uintptr_t sampler_t";

const FUNCTIONS: &str = "get_global_id get_global_size get_global_offset get_global_linear_id get_work_dim \
    acos acosh acospi asin asinh asinpi atan atan2 atanh atanpi atan2pi cbrt ceil copysign cos cosh cospi erfc erf exp \
    exp2 exp10 expm1 fabs fdim floor fma fmax fmin fmod fract frexp hypot ilogb ldexp lgamma lgamma_r log log2 log10 \
    log1p logb mad maxmag minmag modf nan nextafter pow pown powr remainder remquo rint rootn round rsqrt sin sincos \
    sinh sinpi sqrt tan tanh tanpi tgamma trunc \
    abs abs_diff add_sat hadd rhadd clamp clz ctz mad_hi mad_sat max min mul_hi rotate sub_sat upsample popcount mad24 \
    mul24 bitfield_insert bitfield_extract_signed bitfield_extract_unsigned bit_reverse dot_acc_sat \
    degrees mix radians step smoothstep sign cross dot distance length normalize fast_distance fast_length \
    fast_normalize isequal isnotequal isgreater isgreaterequal isless islessequal islessgreater isfinite isinf isnan \
    isnormal isordered isunordered signbit any all bitselect select shuffle shuffle2 prefetch printf \
    mem_fence read_mem_fence write_mem_fence to_global to_private ATOMIC_VAR_INIT \
    read_imagef read_imagei read_imageui read_imageh write_imagef write_imagei write_imageui write_imageh \
    get_image_width get_image_height get_image_depth get_image_dim get_image_array_size get_image_channel_data_type \
    get_image_channel_order \
    amd_bitalign amd_bytealign amd_bfe __builtin_astype __builtin_convertvector __builtin_shufflevector \
    __builtin_expect __builtin_assume __builtin_unreachable __builtin_offsetof __builtin_memcpy __builtin_memset \
    __builtin_prefetch";

/// How the names start in the families of built-in functions that have many members.
const FAMILIES: &str = "convert_ as_ vload vstore native_ half_ atomic_ atom_";

pub(super) fn is_about_groups(function: &str) -> bool {
    function == "barrier" || OF_GROUPS.split(' ').any(|start| function.starts_with(start))
}

/// Whether a name belongs to the language, and is neither a function nor declared by a program.
pub(super) fn is_keyword(name: &str) -> bool {
    Type::builtin(name).is_some() || KEYWORDS.split(' ').any(|keyword| keyword == name)
}

/// Whether a name in front of a bracket is known to mean the same in groups of any size.
pub(super) fn ignores_groups(name: &str) -> bool {
    is_keyword(name)
        || FUNCTIONS.split(' ').any(|function| function == name)
        || FAMILIES.split(' ').any(|start| name.starts_with(start))
}

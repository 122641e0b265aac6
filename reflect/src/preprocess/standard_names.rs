//! The names of the macros that OpenCL C defines, and of those that compilers may add.

/// The macros that have the same value everywhere, as `-D` would define them.
pub(super) const FIXED_VALUES: [&str; 29] = [
    "CHAR_BIT=8",
    "CHAR_MAX=127",
    "CHAR_MIN=(-127 - 1)",
    "SCHAR_MAX=127",
    "SCHAR_MIN=(-127 - 1)",
    "UCHAR_MAX=255",
    "SHRT_MAX=32767",
    "SHRT_MIN=(-32767 - 1)",
    "USHRT_MAX=65535",
    "INT_MAX=2147483647",
    "INT_MIN=(-2147483647 - 1)",
    "UINT_MAX=0xffffffff",
    "LONG_MAX=0x7fffffffffffffffL",
    "LONG_MIN=(-0x7fffffffffffffffL - 1)",
    "ULONG_MAX=0xffffffffffffffffUL",
    "FLT_DIG=6",
    "FLT_MANT_DIG=24",
    "FLT_MAX_10_EXP=38",
    "FLT_MAX_EXP=128",
    "FLT_MIN_10_EXP=-37",
    "FLT_MIN_EXP=-125",
    "FLT_RADIX=2",
    "CL_VERSION_1_0=100",
    "CL_VERSION_1_1=110",
    "CL_VERSION_1_2=120",
    "__ENDIAN_LITTLE__=1",
    "__kernel_exec(size, type)=__kernel __attribute__((work_group_size_hint(size, 1, 1)))",
    "kernel_exec(size, type)=__kernel_exec(size, type)",
    "__STDC__=1",
];

/// The other macros that every compiler has, besides those of [`floats_of`].
pub(super) const ALWAYS_DEFINED: [&str; 11] = [
    "__FILE__",
    "__LINE__",
    "__OPENCL_VERSION__",
    "MAXFLOAT",
    "HUGE_VALF",
    "INFINITY",
    "NAN",
    "FP_ILOGB0",
    "FP_ILOGBNAN",
    "CLK_LOCAL_MEM_FENCE",
    "CLK_GLOBAL_MEM_FENCE",
];

/// What the compilers of other languages define. Sources that are shared with them ask for these.
pub(super) const OF_OTHER_LANGUAGES: [&str; 14] = [
    "__CUDACC__",
    "__CUDACC_RTC__",
    "__CUDA_ARCH__",
    "__NVCC__",
    "__HIP__",
    "__HIPCC__",
    "__HIPCC_RTC__",
    "__HIP_DEVICE_COMPILE__",
    "__HIP_PLATFORM_AMD__",
    "__METAL__",
    "__METAL_VERSION__",
    "__METAL_MACOS__",
    "__OBJC__",
    "__SYCL_DEVICE_ONLY__",
];

/// The extensions that have their macro on every device that lists them. Some that only add calls have none.
pub(super) const LANGUAGE_EXTENSIONS: [&str; 9] = [
    "cl_khr_fp16",
    "cl_khr_fp64",
    "cl_khr_byte_addressable_store",
    "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics",
    "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics",
    "cl_khr_int64_base_atomics",
    "cl_khr_int64_extended_atomics",
];

/// How the names start that the standard, its extensions or a vendor may define.
const RESERVED_PREFIXES: [&str; 13] =
    ["__", "_CL_", "cl_", "cles_", "CL_", "CLK_", "FP_FAST_", "ATOMIC_", "as_", "POCL", "LLVM_", "CLANG_", "NV_"];

/// The names without such a prefix that some compilers define.
const OTHER_RESERVED_NAMES: [&str; 14] = [
    "NULL",
    "MAX_WORK_DIM",
    "inline",
    "true",
    "false",
    "printf",
    "_LP64",
    "_ILP32",
    "_WIN32",
    "_WIN64",
    "_MSC_VER",
    "_M_X64",
    "linux",
    "unix",
];

const CONSTANTS: [&str; 13] =
    ["E", "LOG2E", "LOG10E", "LN2", "LN10", "PI", "PI_2", "PI_4", "1_PI", "2_PI", "2_SQRTPI", "SQRT2", "SQRT1_2"];
const LIMITS: [&str; 10] =
    ["DIG", "MANT_DIG", "MAX_10_EXP", "MAX_EXP", "MIN_10_EXP", "MIN_EXP", "RADIX", "MAX", "MIN", "EPSILON"];

/// A floating-point type.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Floats {
    Half,
    Single,
    Double,
}

/// The type that a limit or a mathematical constant belongs to, such as `DBL_MAX` or `M_PI_F`.
pub(super) fn floats_of(name: &str) -> Option<Floats> {
    for (prefix, suffix, floats) in
        [("HALF_", "_H", Floats::Half), ("FLT_", "_F", Floats::Single), ("DBL_", "", Floats::Double)]
    {
        let limit = name.strip_prefix(prefix);
        let constant = name.strip_prefix("M_").and_then(|rest| rest.strip_suffix(suffix));
        if limit.is_some_and(|limit| LIMITS.contains(&limit)) || constant.is_some_and(|one| CONSTANTS.contains(&one)) {
            return Some(floats);
        }
    }
    if name == "HUGE_VAL" { Some(Floats::Double) } else { None }
}

/// Whether a name only looks like a compiler's. Programs use such names too, so they raise no doubt.
pub(super) fn resembles_reserved(name: &str) -> bool {
    ["_", "FP_", "INTEL", "IMG_", "SPIR"].iter().any(|prefix| name.starts_with(prefix))
}

/// Whether a name is one that a compiler may define by itself.
pub(super) fn is_reserved(name: &str) -> bool {
    RESERVED_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        || OTHER_RESERVED_NAMES.contains(&name)
        || ALWAYS_DEFINED.contains(&name)
        || floats_of(name).is_some()
}

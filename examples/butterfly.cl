// Two stages of a Fourier transform's butterflies, and the energy of their inputs. Intel's CPU runtime 2026.2 gets it wrong.
#define STAGES 2
typedef double real;

real energy(real x, real y) {
    return x * x + y * y;
}

void butterfly(real *x, real *y, real factor) {
    real old = *x;
    *x = fma(factor, *y, old);
    *y = fma(-factor, *y, old);
}

kernel void transform(global const real *in, global const real *factors, global real *out, global real *energies) {
    size_t i = get_global_id(0);
    real x = in[2 * i], y = in[2 * i + 1], factor = factors[i];
    energies[i] = energy(x, y);
#pragma unroll
    for (int stage = 0; stage < STAGES; stage++) {
        butterfly(&x, &y, factor);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[2 * i] = x;
    out[2 * i + 1] = y;
}

/* Prints the nanoseconds that one clSetKernelArg and one clEnqueueNDRangeKernel take in the driver, and then what each
 * takes on top of that on its way there.
 *
 * A driver's own time varies more between processes than any layer adds, so batches take turns: through libOpenCL, and
 * straight through the driver's table. A user event holds the queue, so that no driver thread wakes up meanwhile. Each
 * figure is the fastest of many batches: the cost is what is left when nothing else interferes.
 */
#include "harness.h"
#include <CL/cl_icd.h>
#include <math.h>
#include <time.h>

enum { BATCHES = 4000, CALLS = 50 };

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1e9 + time.tv_nsec;
}

int main(void) {
    open_device();
    cl_program program = build(source(SRC(kernel void noise(global uint *data, uint value) { *data = value; }) SCALE), "-DFACTOR=3");
    cl_kernel k = kernel(program, "noise");
    cl_mem data = upload(noise(BYTES), BYTES);
    cl_icd_dispatch library = {.clSetKernelArg = clSetKernelArg, .clEnqueueNDRangeKernel = clEnqueueNDRangeKernel};
    cl_icd_dispatch *ways[] = {&library, *(cl_icd_dispatch **)queue};
    double set[] = {INFINITY, INFINITY}, enqueue[] = {INFINITY, INFINITY};
    size_t one = 1;
    EACH(batch, BATCHES) {
        size_t way = batch % 2;
        double start = now();
        for (cl_uint i = 0; i < CALLS; i++) {
            OK(ways[way]->clSetKernelArg(k, 0, sizeof data, &data));
            OK(ways[way]->clSetKernelArg(k, 1, sizeof i, &i));
        }
        set[way] = fmin(set[way], (now() - start) / (2 * CALLS));
        cl_event gate = user_event();
        OK(clEnqueueNDRangeKernel(queue, k, 1, NULL, &one, NULL, 1, &gate, NULL));
        start = now();
        EACH(i, CALLS) OK(ways[way]->clEnqueueNDRangeKernel(queue, k, 1, NULL, &one, NULL, 0, NULL, NULL));
        enqueue[way] = fmin(enqueue[way], (now() - start) / CALLS);
        OK(clSetUserEventStatus(gate, CL_COMPLETE));
        OK(clFinish(queue));
        OK(clReleaseEvent(gate));
    }
    run_job(kernel(program, "target"), 3);
    printf("%.1f %.1f %.1f %.1f\n", set[1], enqueue[1], set[0] - set[1], enqueue[0] - enqueue[1]);
    return RIGHT;
}

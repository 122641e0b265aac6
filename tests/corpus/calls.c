/* Prints the nanoseconds that one clSetKernelArg and one clEnqueueNDRangeKernel take.
 *
 * A user event holds the queue, so that no driver thread wakes up meanwhile. Each figure is the fastest of many
 * batches: the cost is what is left when nothing else interferes.
 */
#include "harness.h"
#include <math.h>
#include <time.h>

enum { BATCHES = 400, CALLS = 200 };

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
    double set = INFINITY, enqueue = INFINITY;
    size_t one = 1;
    EACH(batch, BATCHES) {
        double start = now();
        EACH(i, CALLS) {
            ARG(k, 0, data);
            ARG(k, 1, (cl_uint)i);
        }
        set = fmin(set, (now() - start) / (2 * CALLS));
        cl_event gate = user_event();
        OK(clEnqueueNDRangeKernel(queue, k, 1, NULL, &one, NULL, 1, &gate, NULL));
        start = now();
        EACH(i, CALLS) launch(k, 1);
        enqueue = fmin(enqueue, (now() - start) / CALLS);
        OK(clSetUserEventStatus(gate, CL_COMPLETE));
        OK(clFinish(queue));
        OK(clReleaseEvent(gate));
    }
    run_job(kernel(program, "target"), 3);
    printf("%.1f %.1f\n", set, enqueue);
    return RIGHT;
}

#!/bin/sh
# packages (PyPI): reikna pyopencl numpy
exec ${PYTHON:-python3} - <<'PY'
import hashlib, numpy as np
from reikna import cluda
from reikna.algorithms import Reduce, Scan, Transpose, predicate_sum
from reikna.fft import FFT
from reikna.linalg import MatrixMul
api = cluda.ocl_api()
thread = api.Thread(api.get_platforms()[0].get_devices()[0])
random = np.random.default_rng(0)
real = thread.to_device(random.normal(size=(64, 64)).astype(np.float32))
wave = thread.to_device(random.normal(size=(32, 64)).astype(np.complex64))
total = predicate_sum(np.float32)
digest = hashlib.md5()
for computation, inputs in [(FFT(wave), [wave]), (MatrixMul(real, real), [real, real]), (Transpose(real), [real]),
                            (Reduce(real, total), [real]), (Scan(real, total), [real])]:
    output = thread.empty_like(computation.parameter.output)
    computation.compile(thread)(output, *inputs)
    digest.update(output.get().tobytes())
print(digest.hexdigest())
PY

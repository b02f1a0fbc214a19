"""The benchmark behind docs/speed.md: python -m benchmarks.speed DATA"""

import os

# BLAS, torch and numba read these as they load, here and in every process that is timed.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1", NUMBA_NUM_THREADS="1")

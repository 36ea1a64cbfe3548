"""Speed, as ratios from one run. docs/performance.md has the method and the current figures."""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command sets it

"""The constants of the large-sample interval for a gain that were chosen by simulation.

``python -m tests.benchmarks refit gain`` shows coverage and width at other values.
"""

LEAST_COSINES = 6  # With fewer, Student's quantile costs more than the bias that it avoids.
HORIZONS_PER_COSINE = 3  # Overlapping errors have a flat spectrum only below about 1/horizon.
# Mean reversion in the expected gain hides some of the variance of overlapping errors. Without
# this factor, an AR(0.95) against its last value is missed in 5.5% of long runs at horizon 12.
OVERLAP_ALLOWANCE = 1.15
LEARNING_EXPONENT = 4.0  # Over a tripling, n^−4 has about the shape of p/(n − p) for p near n.

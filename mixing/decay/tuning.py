"""The constants of the decay fit that were chosen by simulation.

`python -m tests.benchmarks refit mixing` refits them.
"""

# Limits on twice a log-likelihood ratio. The first is passed by about 1% of flat spectra, and the
# second prefers long memory to geometric decay.
NOT_FLAT = 13.0
LONG_MEMORY = 4.0
# The spectral shapes are right only to about 8%, so no bin counts for more frequencies than this.
MAX_BIN_WEIGHT = 150.0
# For a continuous law β rises faster than a correlation does as both near 1. Curves are also fitted
# to tanh(c·β)/c, which undoes that, with this c.
FLATTENING = 3.0
# The share that is relied on of a rate that has no confidence limit of its own.
RATE_MARGIN = 0.75
# No margin for a tail, or for an interval that is open below, divides a rate by more than this.
MAX_SLOWDOWN = 4.0
# A path shorter than this often misses the rare long runs in a tail. Its model's rate falls with
# this power of its length.
LONG_PATH = 2000
LENGTH_POWER = 0.3

"""The constants of `assess` that were chosen by simulation.

``python -m tests.benchmarks refit master`` shows the alarms and the misses at other values.
"""

# Errors and predictors are clipped at this many standard deviations in the tests of
# predictability, so that no single row decides one.
CLIP = 3.0
# Those tests also use sums of so many past values, which show dependence that is weak but lasting.
WINDOWS = 4, 16, 64
# The residuals are those of least squares while its rank is at most this share of the rows. A
# larger fit blurs the errors' tails.
LEAST_SQUARES_SHARE = 0.25
# A residual is off by the fit's own error, so it refutes a stated envelope only if it is this many
# times what the envelope allows.
ENVELOPE_MARGIN = 2.0

"""The constants of the β estimator that were chosen by simulation.

`python -m tests.benchmarks refit mixing` refits them.
"""

# The level of each test that shapes an estimate or a model: of which lags to read, of dependence
# at a lag, and of how far a curve may lie from the estimates. The test for labels uses its square.
LEVEL = 0.01
# Polynomials in the rank go up to this degree times T^¼.
DEGREE_FACTOR = 1.5
# States in no order spread their dependence thinly over all the terms. In the test for that, each
# squared z-score is capped at the first, and the bar rises by the second's share of any extra one.
DIFFUSE_CAP, DIFFUSE_EXTRA = 20.0, 1 / 3
# Of the dependence that shrinking removes, this share is put back where β is that many standard
# errors above 0. Nearer 0 it would bring back the noise that shrinking is there to remove.
RESTORED_SHARE = 0.7
RESTORED_Z = 6.0
# The Markov prediction's head start, in χ², since its rival is fitted to the lags that judge it.
MARKOV_START = 15.0
# Added to the thresholds for departures from a prediction that fits, which are expected to be 0.
EXTRA_THRESHOLD = 10.0

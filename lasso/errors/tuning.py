"""The constants, chosen by simulation, on which the error bounds' coverage rests.

``python -m tests.benchmarks refit errors`` tries each at other values on fresh samples. The other
modules hold search grids, tolerances, lag limits and shares of the failure probability.
"""

# The share of a failure probability given to a quantile. The rest is held back for what the
# large-sample theory leaves out.
NOMINAL_SHARE = 0.5
# The least number of rows, and of rows beyond a response's coefficients, that can show the noise.
MIN_ROWS, MIN_SPARE_ROWS = 30, 12
# The least and the most blocks. Fewer make Student's quantile large, and more gain nothing.
MIN_BLOCKS, MAX_BLOCKS = 12, 64
# The share of the scores' variance that may be lost to correlation between neighbouring blocks:
# what the block length aims at, and what is too much to give a bound.
AIMED_LOSS, MAX_LOSS = 0.05, 0.2
# The most variance that least squares may hide at low frequencies, for each unit that it shows.
MAX_HIDDEN = 1.6
# The allowance for blocks of uneven noise, in multiples of the norm of their contributions.
UNEVEN_ALLOWANCE = 2.0
# A row is an outlier if its leverage h is above the first, and h/(1 − h) is above the second
# times that of an average row.
SAFE_LEVERAGE, HIGH_LEVERAGE = 0.1, 6.0
# The margin in deviance by which long memory must beat every autoregression.
MEMORY_EVIDENCE = 1.0
# The standard errors from the estimate of its order to the upper limit that is allowed for.
MEMORY_ERRORS = 2.0
# A Lasso picks the columns that absorb the most noise, so with this share of them it is taken to
# hide as much of the errors as least squares does.
DENSE = 0.25
# With p above this share of T, least squares is noisier than an estimate that uses the sparsity.
CROWDED = 0.8

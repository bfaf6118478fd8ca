"""The constants of the tests that were chosen by simulation.

``python -m tests.benchmarks refit links`` shows the false share and the power at other values.
"""

# Least squares is used while the columns number at most this share of the rows.
LEAST_SQUARES_SHARE = 0.25
# A robust variance is raised to this share of the classical one. It can be far too small when a
# few rows carry a skewed or sparse cause. With fewer degrees of freedom than FLOOR_DEGREES it is
# noisier still, and the share rises towards 1.
VARIANCE_FLOOR, FLOOR_DEGREES = 0.8, 200
# A series is near a unit root only if its first autocorrelation is within this of 1. It matters
# below 70 rows, where Dickey and Fuller's large-sample point would take in nearly every series.
UNIT_ROOT_MARGIN = 0.3
# Residuals are clipped at this many standard deviations while their order is chosen, so that a
# volatile stretch does not pass for autocorrelation.
RESIDUAL_CLIP = 2.0
# The expected number of controls that the Lasso picks by chance: it picks one or none. Each has a
# t² of about 2·log p, so it takes that much from the residuals and adds to the bias of own lags.
CHANCE_CONTROLS = 0.5
# Where controls are selected, a row whose own values are on average more than this many times
# their usual size is scaled down to that.
BURST_SIZE = 1.5
# `infer` selects a column's controls at this share of the usual penalty. One that it misses would
# bias a nonzero coefficient. A column that the last row's errors move may get a higher one.
NODEWISE_PENALTY = 0.55
# With all controls, this share of `infer`'s correction for bias counts as a standard error, since
# the correction is only first-order.
BIAS_ERROR = 0.5
# The most that the fit is taken to absorb of a band of frequencies. Past it, dividing by what is
# left would only add noise.
MAX_LEVERAGE = 0.5
# The moving-average roots of `infer`'s models of the errors. Those above 0 describe a slow
# component under noise.
MA_ROOTS = 0.0, 0.3, 0.55, 0.75
# A series gets the moving average of its past as a control where that has this t ratio.
SLOW_LEVEL_RATIO = 2.0

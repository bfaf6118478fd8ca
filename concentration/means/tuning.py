"""The constants of the interval for a mean that were chosen by simulation.

``python -m tests.benchmarks refit mean`` shows coverage and width at other values.
"""

# A series worth fewer independent values gets no interval. A random walk is, about 19 times in 20.
MIN_EFFECTIVE = 5
# The sum Σφ of an autoregression's coefficients is too low by about (k·Σφ + order·(1 − Σφ))/T.
# These are k for the series and for its batch means.
SERIES_BIAS, BATCH_BIAS = 3, 1
# Batch means replace the autoregression where they give this many times its variance. They are
# noisier, but show a weak, slow component that its lags do not reach.
BATCH_RATIO = 1.8
# The mean's skewness over that of as many independent values as the effective sample size. It is
# 0.75 for a persistent linear process and 1.5 for a chain that keeps or redraws its value.
SKEWNESS_RATIO = 1.25
# The level of the test that admits a long-memory model.
LONG_MEMORY_LEVEL = 0.01

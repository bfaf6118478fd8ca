"""The constants of the default fit that were chosen by simulation and on FRED-MD.

``python -m tests.benchmarks refit forecast`` measures each beside its neighbours.
"""

LEAST_CLIP = 4.0  # In standard deviations. The level rises as (T/log p)^¼, so its bias vanishes.
EXTRAPOLATION = 2.0  # A clipped fit follows a predictor to this multiple of its range so far.
LAG_DECAY = 0.5  # A penalty grows as this power of the lag, as in a Minnesota prior.
ROWS_PER_FREE_LAG = 4  # With fewer, own lags are penalised like the rest.
RISE = 4.0  # The search ends when the criterion has risen by about one coefficient a response.

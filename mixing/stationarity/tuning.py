"""The constants of the stationarity check that were chosen by simulation.

`python -m tests.benchmarks refit stationarity` refits them.
"""

# Each test runs at this share of the significance level. The shares add to more than 1, because a
# process that is hard for one test is easy for the others; the total is measured.
UNIT_ROOT_SHARE = 0.8
BREAK_SHARE = 0.25  # For a trend or a break in level, and for a break in variance.
SEASON_SHARE = 0.05  # For a season, and for a break in a correlation.

# A likelihood ratio R in favour of a unit root has the p-value RATIO_SCALE / R.
RATIO_SCALE = 0.012
# The prior odds of a plain spectrum against all those with a floor of noise or a steeper fall.
PLAIN_ODDS = 0.5
# Bartlett's correction for a wave of few turns: this many of the cosines below it fit the slope.
SLOPE_COSINES = 1.5

# A line is measured against this many times √T frequencies on either side, and at least the second.
NEIGHBOUR_FACTOR, LEAST_NEIGHBOURS = 0.25, 6
# In the search for a season, one value in this many is clipped at either end.
CLIPPED_ROWS = 500
# A period gives way to that of the strongest line if it explains under this share as much.
LINE_SHARE = 0.25

# The long-run variance is about as precise as a variance from this many values.
VARIANCE_DOF = 20
# On a short path a step absorbs much of a slow movement in level, or a run of high volatility.
# The margins for that matter at this length.
MARGIN_ROWS = 100
# How much more than its face value a correlation's excess variation between blocks counts.
DRIFT_INFLATION = 4.0

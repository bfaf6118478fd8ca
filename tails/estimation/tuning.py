"""Every number in `estimate_tail` that was chosen by simulation.

``python -m tests.benchmarks refit tails`` measures each against its neighbours on fresh samples.
"""

# Reading a sample.
INNERMOST_SHARE = 0.97  # Gaps are taken from the extreme to this share of the way to the centre.
ATOM_RATIO = 5.0  # A value this many times as common as any other is set aside.
HELD_SHARE = 0.1  # A series holds its values if this share of rows repeat, beyond chance.
EDGE_COUNT = 8.0  # A few values are bounded if an unbounded law would have passed them this often.

# The likelihood of a gap.
MISFIT = 0.0005  # Its squared relative error under the best shape, however long the sample.
CENTRE_ERROR = 0.5  # An error in the centre adds this over T·depth², most to the innermost gaps.
CORE_DISCOUNT = 0.2  # Intervals add this times the share of points that lie farther out.

# The priors.
EXPONENT_SPREAD = 0.6  # Of log γ2 about the normal's, or the exponential's if skewed.
RARE_SHAPE_WEIGHT = 0.25  # Of a less usual heavy law or mixture, beside a usual one.

# The verdict.
# Weibull and Pareto tails are close on one side of a skewed law, and far apart on a symmetric one.
HANDICAP = 0.8  # So this is taken off the first's log Bayes factor, and added to the second's.
SUPPORT_POINTS = 100.0  # Needed in effectively independent points, or the prior would decide.
LEAST_CLUSTERING = 0.02  # A long series shows any trace of nonlinearity; less than this is ignored.

# The margins.
# In the logs of the index and of the distance extrapolated, however long the sample: a law may
# change shape further out.
MODEL_ERROR = 0.15
# A dependent sample that has met no cluster of extremes looks both light and precise, so the margin
# of a heavy extrapolation grows by this power of the shape's variance inflation.
INFLATION_POWER = 0.3
CLUSTERING_ROWS = 500.0  # A sample this long shows about half of its process's clustering.
HEAVY_MISS_SHARE = 0.07  # The share of an envelope's allowed misses that is left to heavy shapes.

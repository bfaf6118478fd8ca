"""RE and DB before any data, for a true VAR whose innovations are independent.

With one lag, X is a predictable part M plus the last innovations E. The proofs are in
docs/theory/martingale.md, under "A true VAR".
"""

import functools
import math

import numpy as np

from concentration.martingale.fixed import martingale_radius
from concentration.martingale.generating import CappedError
from lasso.theory.averages import Explicit, Union, Variable
from lasso.theory.chain import Chain
from lasso.theory.curvature import CurvatureBound, log_subsets
from lasso.theory.master import CONE
from mixing import Independent
from mixing.series import Basis

# A net of mesh 1/3 has 7^m points, and a linear form on it reaches 17/18 of its norm.
_NET_POINTS, _NET_COSINE = 7, 17 / 18
# RE and DB each rest on at most seven minor statements, and DB on a main one that takes the rest.
_MINOR_SHARE, _MAIN_SHARE = 1 / 70, 1 / 2 - 7 / 70


class InnovationChain(Chain):
    """The chain for a true VAR whose innovations' least eigenvalue is ``least``.

    From ``mixing_obs`` rows on, the chain ``by_mixing`` proves RE too, and the better pair serves.
    """

    def __init__(self, by_mixing: Chain, mixing_obs: float, least: float) -> None:
        super().__init__(by_mixing.problem, by_mixing.inequality)
        self.by_mixing, self.least, problem = by_mixing, least, by_mixing.problem
        self.mixing_obs = mixing_obs
        self.log_minor = math.log(problem.failure_prob) + math.log(_MINOR_SHARE)
        # A column of M is a unit projection of the series times a factor of at most this square.
        self.predictable = max(problem.predictor_variance - least, 0.0) / problem.min_eigenvalue
        self.mean_square = functools.cache(self._mean_square)
        self.square_radius = functools.cache(self._square_radius)

    def _columns(self, n_obs: int) -> Union:
        return Union(n_obs, math.log(self.problem.n_features), math.exp(self.log_minor))

    def _mean_square(self, n_obs: int) -> float:
        """Bound the mean squares of p unit projections of the series, about their true means."""
        projection = self.problem.projection
        return projection.variance + self.inequality.squares(projection, self._columns(n_obs))

    def _square_radius(self, n_obs: int) -> float:
        """Bound how far the mean square of each column of E is from its variance."""
        return Explicit(Independent()).squares(self.problem.innovation, self._columns(n_obs))

    def _deviation(self, n_obs: int) -> float:
        problem, square = self.problem, self.mean_square(n_obs)
        if math.isinf(square):
            return math.inf
        if problem.n_lags == 1 and self.predictable < 1:
            cross = self._radius(problem.innovation, n_obs, self.log_minor, square)
            parts = problem.innovation.variance + self.square_radius(n_obs)
            parts += self.predictable * square + 2 * math.sqrt(self.predictable) * cross
            square = min(square, parts)
        error, log_targets = problem.residual, math.log(problem.n_targets)
        log_main = math.log(problem.failure_prob) + math.log(_MAIN_SHARE)
        main = self._radius(error, n_obs, log_main - log_targets, square)
        shift = martingale_radius(error.tail, error.variance, n_obs, self.log_minor - log_targets)
        return main + shift * self.inequality.means(problem.projection, self._columns(n_obs))

    def _radius(self, error: Variable, n_obs: int, log_prob: float, square: float) -> float:
        """Bound the means of an error times p unit projections with at most this mean square."""
        problem, spread = self.problem, math.sqrt(square)
        if problem.gaussian:
            surprisal = math.log(2 * problem.n_features) - log_prob
            return spread * math.sqrt(2 * error.variance * surprisal / n_obs)
        log_cells = math.log(2 * n_obs * problem.n_features)  # Those of X and those of M.
        largest = float(problem.tail.quantile_at_log(self.log_minor - log_cells))
        weights = largest / spread, problem.n_features
        return spread * martingale_radius(error.tail, error.variance, n_obs, log_prob, *weights)

    def _curvature(self, n_obs: int) -> CurvatureBound:
        problem = self.problem
        if problem.n_lags != 1 or math.isinf(self.mean_square(n_obs) + self.square_radius(n_obs)):
            return self.by_mixing.curvature(n_obs)
        # The tolerance costs about half of the curvature at the first of these sizes.
        usual = 2 * CONE * problem.sparsity * self.mean_square(n_obs) / self.least
        sizes = {math.ceil(min(size, problem.n_features)) for size in (usual, 3 * usual, math.inf)}
        pairs = [self._on_subsets(n_obs, size) for size in sorted(sizes)]
        if n_obs >= self.mixing_obs:
            pairs.append(self.by_mixing.curvature(n_obs))
        return max(pairs, key=lambda pair: pair.margin)

    def _on_subsets(self, n_obs: int, size: int) -> CurvatureBound:
        """Prove a least eigenvalue on any ``size`` columns, and extend it to all vectors."""
        problem, square = self.problem, self.mean_square(n_obs)
        surprisal = float(log_subsets(problem.n_features, size)) - self.log_minor
        ridges = self.least * np.geomspace(1e-9, 1, 64)
        log_det = size * np.log1p(self.predictable * square / ridges) + math.log(1 + n_obs * size)
        # What M can explain of E, over a net of directions. A single column needs none.
        log_net, factor = (size * math.log(_NET_POINTS), _NET_COSINE**-2) if size > 1 else (0, 1)
        over_net = log_net + surprisal
        explained = factor * self._proxy(n_obs, over_net) * (log_det + 2 * over_net)
        loss = float(np.min((explained + square) / float(n_obs) + ridges))
        curvature = self._innovations_curvature(n_obs, size, surprisal) - loss
        tolerance = (square - max(curvature, 0)) / (size - 1) if size < problem.n_features else 0.0
        level = problem.failure_prob / 2
        return CurvatureBound(curvature, tolerance, problem.sparsity, size, level, Basis.ASSUMED)

    def _innovations_curvature(self, n_obs: int, size: int, surprisal: float) -> float:
        """Bound λ_min(E'E/T) on one subset, except with probability exp(−surprisal)."""
        if self.problem.gaussian:
            shortfall = math.sqrt(size / n_obs) + math.sqrt(2 * surprisal / n_obs)
            return self.least * (1 - shortfall) * abs(1 - shortfall)
        # A direction is blurred by N(0, I/precision); its squared length is a noncentral χ².
        precisions, fourth = size * np.geomspace(0.5, 16, 16), self.problem.innovation.fourth_moment
        mean, variance = 1 + size / precisions, (4 + 2 * size / precisions) / precisions
        second = mean**2 + variance
        third = mean**3 + 3 * mean * variance + 8 * (mean + 2) / precisions**2
        cost = (precisions / 2 + surprisal) / float(n_obs)
        tilts = np.sqrt(2 * cost / (fourth * second))
        spread = (fourth - self.least**2) * second + tilts * self.least * fourth * third
        losses = cost / tilts + tilts * spread / 2 + self.square_radius(n_obs) * size / precisions
        return self.least - float(losses.min())

    def _proxy(self, n_obs: int, surprisal: float) -> float:
        """A subgaussian proxy for projections of E, capped but for a chance of exp(−surprisal)."""
        error = self.problem.innovation
        if self.problem.gaussian:
            return error.variance
        capped = CappedError(error.tail, error.variance, -surprisal - math.log(n_obs))
        return error.variance * capped.proxy

"""The compiled inner loop: coordinate descent on a Gram matrix, with Newton steps on the support.

Coordinate descent, started from the line through the last two solutions, is all that a
well-conditioned problem needs. On correlated columns it is slow, so from then on it only finds
which coefficients enter, and a Newton step solves the problem exactly on that support. The step's
Cholesky factor is updated as coefficients come and go, and carried from one penalty to the next.
Newton steps are also taken while the support is so small that they cost less than a sweep.
"""

import numpy as np

from mixing.series import FloatArray, compiled

# Added to the factored diagonal. Along an exact collinearity the Newton step is then long but
# finite, and it stops where a redundant coefficient reaches 0.
RIDGE = 1e-11
# A sweep costs about as much as adding this many columns to the factor. Factoring only once the
# sweeps have cost as much keeps the total within twice that of the better method.
COLUMNS_PER_SWEEP = 6
QUICK_SWEEPS = 10  # A penalty solved within this many is cheaper without Newton steps.
# Of sd(x)·sd(y): a gradient this small is rounding error, so that λ = 0 can converge too.
ROUNDING = 1e-11


@compiled
def descend(
    gram: FloatArray,
    cross: FloatArray,
    thresholds: FloatArray,
    weights: FloatArray,
    feature_scales: FloatArray,
    target_scales: FloatArray,
    tolerance: float,
    free_tolerance: float,
    max_sweeps: int,
    start: FloatArray,
    coefs: FloatArray,
    residuals: FloatArray,
    converged: np.ndarray,
) -> None:
    """Minimise ½θ'Γθ − c'θ + threshold·Σ w_i·|θ_i| for each threshold and each response j.

    Its c and w are row j of ``cross`` and ``weights``; a lone row of weights serves for all. It
    begins at ``start[j]`` and stops when entry i of its gradient is within
    ``tolerance·threshold·w_i`` of optimal, or ``free_tolerance`` times the two scales if w_i is 0.
    The solutions go in ``coefs[:, j]``, the largest violations of optimality in
    ``residuals[:, j]``, and whether all were within their limits in ``converged[:, j]``.
    """
    n_features = len(gram)
    factor = np.empty((n_features, n_features))  # Upper triangular, over support[:size].
    support = np.empty(n_features, np.intp)
    factored = np.empty(n_features, np.bool_)
    coef = np.empty(n_features)
    weight, floor = np.empty(n_features), np.empty(n_features)
    # Entries are marked in loops without branches, which run on several entries at once.
    words, places = np.zeros(n_features // 8 + 1, np.uint64), np.empty(n_features, np.intp)
    marked = words.view(np.bool_)
    gradient = np.empty(n_features)  # c − Γθ
    last_coef, last_gradient = np.zeros(n_features), np.zeros(n_features)
    step = np.empty(n_features)
    slope = np.empty(n_features)  # The gradient less the penalty's, over the support.

    def list_marked() -> int:
        """Put the marked entries in ``places`` and count them, skipping eight others at a time."""
        count = 0
        for word in range(len(words)):
            if words[word]:
                for i in range(8 * word, min(8 * word + 8, n_features)):
                    places[count] = i
                    count += marked[i]
        return count

    def subtract(vector: FloatArray, multiple: float, other: FloatArray) -> None:
        for i in range(len(vector)):
            vector[i] -= multiple * other[i]

    def refresh_gradient(target: int) -> None:
        for i in range(n_features):
            gradient[i], marked[i] = cross[target, i], coef[i] != 0
        for place in range(list_marked()):
            subtract(gradient, coef[places[place]], gram[places[place]])

    def violation(i: int, threshold: float) -> float:
        sign = np.float64(coef[i] > 0) - np.float64(coef[i] < 0)  # Without a branch to mispredict.
        return abs(gradient[i] - threshold * sign) - threshold * (1 - abs(sign))

    def sweep(threshold: float) -> bool:
        for i in range(n_features):
            limit = threshold * weight[i]
            marked[i] = violation(i, limit) > tolerance * limit + floor[i]
        count = list_marked()
        for place in range(count):
            i = places[place]
            free = gradient[i] + gram[i, i] * coef[i]
            excess = abs(free) - threshold * weight[i]
            value = np.copysign(excess, free) / gram[i, i] if excess > 0 else 0.0
            if value != coef[i]:
                subtract(gradient, value - coef[i], gram[i])
                coef[i] = value
        return count > 0

    def solve_transposed(size: int) -> None:
        for row in range(size):
            step[row] /= factor[row, row]
            subtract(step[row + 1 : size], step[row], factor[row, row + 1 : size])

    def solve_upper(size: int) -> None:
        for row in range(size - 1, -1, -1):
            known, weights, total = step[row + 1 : size], factor[row, row + 1 : size], 0.0
            for i in range(len(known)):
                total += known[i] * weights[i]
            step[row] = (step[row] - total) / factor[row, row]

    def add(feature: int, size: int) -> None:
        for row in range(size):
            step[row] = gram[feature, support[row]]
        solve_transposed(size)
        pivot = gram[feature, feature]
        for row in range(size):
            factor[row, size] = step[row]
            pivot -= step[row] * step[row]
        factor[size, size] = np.sqrt(max(pivot, 0.0) + RIDGE * gram[feature, feature])
        support[size] = feature
        factored[feature] = True

    def drop(place: int, size: int) -> None:
        factored[support[place]] = False
        for row in range(size):
            entries = factor[row, max(place, row - 1) : size]
            for i in range(len(entries) - 1):
                entries[i] = entries[i + 1]
        for row in range(place, size - 1):  # Givens rotations make it triangular again.
            support[row], slope[row] = support[row + 1], slope[row + 1]
            upper, lower = factor[row, row : size - 1], factor[row + 1, row : size - 1]
            length = np.sqrt(upper[0] * upper[0] + lower[0] * lower[0])
            cosine, sine = upper[0] / length, lower[0] / length
            for i in range(len(upper)):
                above, below = upper[i], lower[i]
                upper[i], lower[i] = cosine * above + sine * below, cosine * below - sine * above

    def advance(size: int) -> bool:
        """Take the Newton step as far as the signs allow; say whether that was all the way."""
        for row in range(size):
            step[row] = slope[row]
        solve_transposed(size)
        solve_upper(size)
        share, blocked = 1.0, -1
        for row in range(size):
            value = coef[support[row]]
            crosses = value * step[row] < 0 and abs(value) < share * abs(step[row])
            if crosses and weight[support[row]] > 0:
                share, blocked = -value / step[row], row
        for row in range(size):
            coef[support[row]] = 0.0 if row == blocked else coef[support[row]] + share * step[row]
            slope[row] *= 1 - share
        return blocked < 0

    def newton(threshold: float, size: int) -> int:
        for i in range(n_features):
            marked[i] = (coef[i] != 0) & (not factored[i])
        for place in range(list_marked()):
            add(places[place], size)
            size += 1
        for row in range(size):
            i = support[row]
            slope[row] = gradient[i] - np.copysign(threshold * weight[i], coef[i])
        arrived = False
        while not arrived:
            for place in range(size - 1, -1, -1):
                if coef[support[place]] == 0:
                    drop(place, size)
                    size -= 1
            arrived = advance(size)
        return size

    def extrapolate(ratio: float) -> None:
        """Carry on the last move along the path, which is linear while the support holds."""
        for i in range(n_features):
            change = gradient[i] - last_gradient[i]
            last_gradient[i] = gradient[i]
            gradient[i] += ratio * change
        for i in range(n_features):
            value = coef[i] + ratio * (coef[i] - last_coef[i])
            last_coef[i] = coef[i]
            coef[i] = value
            marked[i] = (value != 0) & (value * last_coef[i] <= 0)
        for place in range(list_marked()):
            subtract(gradient, -coef[places[place]], gram[places[place]])
            coef[places[place]] = 0.0

    def worth_factoring(slow_sweeps: int) -> bool:
        n_missing = 0
        for i in range(n_features):
            n_missing += (coef[i] != 0) & (not factored[i])
        return n_missing <= COLUMNS_PER_SWEEP * slow_sweeps

    def is_sparse() -> bool:
        """Whether factoring the whole support costs less than one sweep."""
        n_active = 0
        for i in range(n_features):
            n_active += coef[i] != 0
        return 0 < n_active * n_active <= 4 * n_features

    for target in range(len(cross)):
        size, slow_sweeps, is_slow, on_line = 0, 0, False, False
        given, first, unit = weights[target % len(weights)], start[target], target_scales[target]
        for i in range(n_features):
            scale, excluded = unit * feature_scales[i], given[i] == np.inf
            coef[i] = 0.0 if excluded | (scale == 0) else first[i]
            weight[i], factored[i] = 1.0 if excluded else given[i], False
            floor[i] = np.inf if excluded else scale * (ROUNDING + (given[i] == 0) * free_tolerance)
        refresh_gradient(target)
        for index in range(len(thresholds)):
            threshold = thresholds[index]
            if size > 0 and not is_slow and not is_sparse():
                size, factored[:] = 0, False
            if size == 0 and index > 0:
                last_step = thresholds[max(index - 2, 0)] - thresholds[index - 1]
                next_step = thresholds[index - 1] - threshold
                extrapolate(min(next_step / last_step, 1.0) if on_line else 0.0)
            on_line = size == 0 and index > 0
            converged[index, target] = False
            for n_sweeps in range(max_sweeps):
                sparse = (size > 0 or n_sweeps > 0) and is_sparse()
                is_slow |= n_sweeps >= QUICK_SWEEPS
                if sparse or (size > 0 and is_slow) or n_sweeps >= QUICK_SWEEPS:
                    if sparse or worth_factoring(slow_sweeps):
                        size, slow_sweeps = newton(threshold, size), 0
                        refresh_gradient(target)
                    slow_sweeps += 1
                if not sweep(threshold):
                    converged[index, target] = True
                    break
            worst, solution = 0.0, coefs[index, target]
            for i in range(n_features):
                solution[i] = coef[i]
                marked[i] = (violation(i, threshold * weight[i]) > 0) & (floor[i] < np.inf)
            for place in range(list_marked()):
                i = places[place]
                worst = max(worst, violation(i, threshold * weight[i]))
            residuals[index, target] = worst

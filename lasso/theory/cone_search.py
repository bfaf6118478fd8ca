"""Search for the two ends of the RE bracket: the least v'Γv over unit v with ‖v‖₁² ≤ cone.

Γ is scaled to a largest diagonal entry of 1. A poor search only widens the bracket.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mixing.series import FloatArray

_N_STARTS = 4
_INVERSE_STEPS = 15
_GRADIENT_STEPS = 60
# Keeps the inverse of a singular Γ finite, and still leaves its flat directions dominant.
_RIDGE = 1e-10
# A certificate is checked this often, since checking costs half as much as a step.
_CHECK_EVERY = 6
# ADMM's over-relaxation, and the factor in its penalty parameter ρ. With these, a dozen steps come
# within a tenth of the optimum on sample correlation matrices.
_RELAXATION = 1.7
_RHO_FACTOR = 0.1


class Certificate(NamedTuple):
    """Γ + correction − curvature·I ⪰ 0, and no entry of the correction exceeds the tolerance."""

    curvature: float
    tolerance: float
    correction: FloatArray | None

    def margin(self, cone: int) -> float:
        """The least v'Γv in the cone that this proves."""
        return self.curvature - cone * self.tolerance


def smallest_eigenvalue(computed: NDArray[np.floating]) -> float:
    """Lower the least of the computed eigenvalues by the most that rounding can have added."""
    return float(computed[0] - 4 * len(computed) * np.finfo(float).eps * np.abs(computed).max())


def find_witness(
    gram: FloatArray, values: FloatArray, vectors: FloatArray, cone: int, effort: float
) -> FloatArray:
    """Return a unit vector in the cone with a small v'Γv, given the eigendecomposition of Γ."""
    if len(gram) <= cone or np.abs(vectors[:, 0]).sum() ** 2 <= cone:
        return vectors[:, 0].copy()
    # Start from the columns that the others explain best, with the combinations that do so.
    weighted = vectors / (np.maximum(values, 0) + _RIDGE)
    starts = np.argsort(-np.einsum("ij,ij->i", weighted, vectors))[:_N_STARTS]
    current = _onto_cone(vectors[starts] @ weighted.T, cone)
    for _ in range(round(effort * _INVERSE_STEPS)):
        current = _onto_cone(current @ vectors @ weighted.T, cone)
    previous = current
    for step in range(round(effort * _GRADIENT_STEPS)):
        ahead = current + step / (step + 3) * (current - previous)
        previous, current = current, _onto_cone(ahead - ahead @ gram / (1.01 * values[-1]), cone)
    best = current[np.argmin(np.einsum("ij,ij->i", current @ gram, current))]
    # The flattest vector on the same columns is exact where those columns are collinear.
    candidates = [best]
    for support in np.flatnonzero(best), np.argsort(-np.abs(best))[:cone]:
        exact = np.zeros_like(best)
        exact[support] = np.linalg.eigh(gram[np.ix_(support, support)])[1][:, 0]
        candidates += [exact] * bool(np.abs(exact).sum() ** 2 <= cone)
    return min(candidates, key=lambda vector: vector @ gram @ vector)


def find_certificate(gram: FloatArray, cone: int, n_steps: int, goal: float) -> Certificate:
    """Return a certificate whose margin, λ_min(Γ + E) − cone·‖E‖_max, is large.

    E is the multiplier of the dual problem, to minimise tr(ΓZ) over Z ⪰ 0 with tr Z = 1 and
    ‖Z‖₁ ≤ cone, which is solved by alternating directions (ADMM). It stops near ``goal``.
    """
    size = len(gram)
    rho = _RHO_FACTOR * size / np.sqrt(cone)
    best = _diagonalise(gram)
    inside, multiplier = np.eye(size) / size, np.zeros_like(gram)
    for step in range(1, n_steps + 1):
        if best.margin(cone) >= 0.999 * goal:
            break
        values, vectors = np.linalg.eigh(inside - multiplier - gram / rho)
        weights = values - _simplex_threshold(values, 1.0)
        factor = vectors[:, weights > 0] * np.sqrt(weights[weights > 0])
        moved = _RELAXATION * (factor @ factor.T) + (1 - _RELAXATION) * inside + multiplier
        level = max(0.0, _simplex_threshold(np.abs(moved).ravel(), cone))
        multiplier = np.clip(moved, -level, level)
        inside = moved - multiplier
        if (n_steps - step) % _CHECK_EVERY == 0:
            trial = _certify(gram, rho * multiplier)
            best = max(best, trial, key=lambda certificate: certificate.margin(cone))
    return best


def _diagonalise(gram: FloatArray) -> Certificate:
    """Cancel every off-diagonal entry, which leaves the eigenvalues in plain sight."""
    correction = np.diag(gram.diagonal()) - gram
    tolerance = float(np.abs(correction).max())
    np.fill_diagonal(correction, tolerance)
    curvature = smallest_eigenvalue(np.sort(gram.diagonal()) + tolerance)
    return Certificate(curvature, tolerance, correction)


def _certify(gram: FloatArray, correction: FloatArray) -> Certificate:
    """Give E the largest diagonal that its τ allows, and find the α that it proves."""
    tolerance = float(np.abs(correction).max())
    correction = (correction + correction.T) / 2
    np.fill_diagonal(correction, tolerance)
    curvature = smallest_eigenvalue(np.linalg.eigvalsh(gram + correction))
    return Certificate(curvature, tolerance, correction)


def _simplex_threshold(values: FloatArray, total: float) -> float:
    """Solve Σ(values − level)₊ = total by Newton's method, which ends in finitely many steps."""
    while True:
        level = (values.sum() - total) / len(values)
        above = values[values > level]
        if len(above) in (0, len(values)):
            return float(level)
        values = above


def _onto_cone(rows: FloatArray, cone: int) -> FloatArray:
    """Soft-threshold each row just enough to bring it into the cone, and give it unit length."""
    order = np.argsort(-np.abs(rows), axis=1)
    sizes = np.take_along_axis(np.abs(rows), order, axis=1)
    counts = np.arange(1, rows.shape[1] + 1)
    # Distances below the largest entry; the ramp parts ties, which no threshold could.
    gaps = 1 - sizes / sizes[:, :1] * (1 - 1e-7 * counts / len(counts))
    gaps -= gaps[:, :1]
    means = np.cumsum(gaps, axis=1) / counts
    variances = np.maximum(np.cumsum(gaps**2, axis=1) / counts - means**2, 0)
    # With the m largest entries kept, ‖v‖₁² = cone·‖v‖₂² with the threshold this far down.
    levels = means[:, cone:] + np.sqrt(variances[:, cone:] * cone / (counts[cone:] - cone))
    cut = np.minimum(levels.min(axis=1, keepdims=True) * (1 - 1e-9), 1)
    result = np.empty_like(rows)
    np.put_along_axis(result, order, np.maximum(cut - gaps, 0), axis=1)
    return np.copysign(result, rows) / np.linalg.norm(result, axis=1, keepdims=True)

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lasso
from lasso import master_bound, restricted_eigenvalue, sparse_var
from mixing.series import Verdict

INPUTS = {"curvature": 1, "re_tolerance": 0, "deviation": 1, "sparsity": 1, "penalty": 4}


@settings(max_examples=30)
@given(
    size=st.sampled_from([(60, 3), (400, 8), (300, 60), (150, 160)]),
    sparsity=st.integers(1, 3),
    noise=st.sampled_from([("normal", None), ("t", 3), ("weibull", 0.5)]),
    multiple=st.floats(2.01, 12),
    seed=st.integers(0, 9999),
)
def test_true_deviation_and_certified_curvature_bound_the_true_error(
    size, sparsity, noise, multiple, seed
):
    n_obs, n_series = size
    process = sparse_var(n_series, sparsity, noise=noise[0], shape=noise[1], rng=seed)
    X, Y = lasso.lagged_design(process.sample(n_obs, rng=seed), 1)
    X, Y = X - X.mean(axis=0), Y - Y.mean(axis=0)
    gram, deviation = X.T @ X / len(X), np.abs(X.T @ (Y - X @ process.coef)).max() / len(X)
    fit, pair = lasso.fit(X, Y, multiple * deviation), restricted_eigenvalue(gram, sparsity)
    bound = master_bound(
        curvature=pair.curvature,
        re_tolerance=pair.re_tolerance,
        deviation=deviation,
        sparsity=sparsity,
        penalty=fit.penalty,
        n_targets=n_series,
        solver_residual=fit.residual,
    )
    error = fit.coef - process.coef
    assert np.linalg.norm(error) <= bound.frobenius <= bound.published.frobenius
    assert np.sum(error * (gram @ error)) <= bound.prediction <= bound.published.prediction
    if n_obs > n_series and multiple > 4.1:
        assert math.isfinite(bound.frobenius)


@pytest.mark.parametrize("tolerance", [0.0, 0.01])
def test_the_sharp_bound_is_attained(tolerance):
    # Γ = I − τ11' has RE(1, τ), and noise that pulls every coefficient towards 0 meets the bound.
    gram = np.eye(3) - tolerance
    basis = np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]])
    X, truth = basis @ np.linalg.cholesky(gram).T, np.full((3, 1), 5.0)
    Y = X @ (truth - np.linalg.solve(gram, np.full((3, 1), 0.1)))
    error = lasso.fit(X, Y, 0.5).coef - truth
    bound = master_bound(
        curvature=1, re_tolerance=tolerance, deviation=0.1, sparsity=3, penalty=0.5
    )
    assert np.linalg.norm(error) == pytest.approx(bound.frobenius, rel=2e-3)
    assert np.sum(error * (gram @ error)) == pytest.approx(bound.prediction, rel=4e-3)


def test_the_printed_prediction_bound_is_false():
    X = np.array([[1.0], [-1.0]] * 5)
    error = lasso.fit(X, 100 * X, 100).coef - 100
    quadratic = error.T @ (X.T @ X / len(X)) @ error
    bound = master_bound(curvature=1, re_tolerance=0, deviation=0, sparsity=1, penalty=100)
    assert bound.published.prediction == 3.2e5
    assert np.sum(quadratic**2) == pytest.approx(6.25e6)  # The left side as printed.
    assert np.trace(quadratic) == pytest.approx(bound.prediction)


def test_constants_at_the_edge_of_the_published_hypotheses():
    bound = master_bound(curvature=1, re_tolerance=1 / 128, deviation=0.25, sparsity=4, penalty=1)
    assert (bound.published.frobenius, bound.published.prediction) == (4 * 2, 32 * 4)
    assert (bound.frobenius, bound.prediction) == pytest.approx((24 / 31 * 2, 18 / 31 * 4))


def test_total_sparsity_replaces_the_product():
    inputs = INPUTS | {"deviation": 0, "sparsity": 4, "penalty": 2, "n_targets": 9}
    assert master_bound(**inputs).frobenius == 6
    assert master_bound(**inputs, total_sparsity=25).frobenius == 5


@pytest.mark.parametrize(
    ("change", "sharp", "published"),
    [
        ({"penalty": 3}, [], [("λ ≥ 4D", 4 / 3)]),
        ({"penalty": 1}, [("λ > 2D", 2)], [("λ ≥ 4D", 4)]),
        ({"solver_residual": 1}, [("λ > 2D", 1)], [("λ ≥ 4D", 2)]),
        ({"re_tolerance": 0.05}, [], [("α ≥ 32sτ", 1.6)]),
        ({"re_tolerance": 0.5}, [("α > τk(λ/(λ/2 − D))²", 8)], [("α ≥ 32sτ", 16)]),
        ({"curvature": 0}, [("α > τk(λ/(λ/2 − D))²", math.inf)], [("α ≥ 32sτ", math.inf)]),
        ({"deviation": math.inf}, [("λ > 2D", math.inf)], [("λ ≥ 4D", math.inf)]),
    ],
)
def test_it_says_which_hypothesis_fails_and_by_how_much(change, sharp, published):
    bound = master_bound(**INPUTS | change)
    for theorem, expected in [(bound, sharp), (bound.published, published)]:
        failed = [each for each in theorem.hypotheses if each.verdict == Verdict.VIOLATED]
        assert [(each.statement, each.shortfall) for each in failed] == expected
        assert math.isinf(theorem.frobenius) == math.isinf(theorem.prediction) == bool(expected)
        assert all(statement in theorem.reason for statement, _ in expected)


@pytest.mark.parametrize("change", [{"deviation": math.nan}, {"penalty": -1}, {"sparsity": 1.5}])
def test_bad_input_is_named(change):
    with pytest.raises(ValueError, match=next(iter(change))):
        master_bound(**INPUTS | change)

import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lasso import restricted_eigenvalue
from mixing.series import Verdict


def gram_of(X):
    centred = X - X.mean(axis=0)
    return centred.T @ centred / len(X)


def design(n_obs, n_features, seed, factor=0.0):
    rng = np.random.default_rng(seed)
    return rng.standard_normal((n_obs, n_features)) + factor * rng.standard_normal((n_obs, 1))


@given(
    n_obs=st.sampled_from([3, 30, 70, 400]),
    n_features=st.sampled_from([1, 5, 17, 60]),
    sparsity=st.integers(1, 3),
    factor=st.sampled_from([0.0, 2.0]),
    seed=st.integers(0, 999),
)
def test_both_ends_of_the_bracket_can_be_checked(n_obs, n_features, sparsity, factor, seed):
    gram = gram_of(design(n_obs, n_features, seed, factor))
    found = restricted_eigenvalue(gram, sparsity)
    correction = np.zeros_like(gram) if found.correction is None else found.correction
    assert np.abs(correction).max() <= found.re_tolerance
    assert np.linalg.eigvalsh(gram + correction)[0] >= found.curvature - 1e-13

    witness = found.witness
    assert np.linalg.norm(witness) == pytest.approx(1)
    assert np.abs(witness).sum() ** 2 <= 16 * sparsity * (1 + 1e-9)
    larger = found.curvature_upper + 1e-9
    assert witness @ gram @ witness < larger - found.re_tolerance * np.abs(witness).sum() ** 2
    assert np.linalg.eigvalsh(gram)[0] - 1e-8 <= found.margin <= found.margin_upper


def test_columns_in_very_different_units_are_not_collinear():
    units = np.array([1e3, 1e-4])
    found = restricted_eigenvalue(np.array([[1, 0.6], [0.6, 1]]) * np.outer(units, units), 1)
    assert found.verdict == Verdict.SUPPORTED
    assert 0.39e-8 < found.curvature <= (1 - 0.6**2) * 1e-8 <= found.margin_upper
    assert restricted_eigenvalue(np.outer(units, units), 1).verdict == Verdict.VIOLATED


@pytest.mark.parametrize("shape", [(150, 160), (200, 40)])
@pytest.mark.parametrize("factor", [1e6, 1e12])
def test_a_column_in_huge_units_leaves_the_curvature_of_the_rest(shape, factor):
    # Such a column can cancel its part of any direction for free, which partials it out.
    X = design(*shape, 0)
    gram = gram_of(X)
    rest = restricted_eigenvalue(gram[1:, 1:] - np.outer(gram[0, 1:], gram[0, 1:]) / gram[0, 0], 1)
    X[:, 0] *= factor
    found = restricted_eigenvalue(gram_of(X), 1)
    assert found.verdict == rest.verdict == Verdict.SUPPORTED
    assert rest.margin / 3 < found.margin <= rest.margin_upper * 1.001
    assert rest.margin * 0.999 <= found.margin_upper < 1.5 * rest.margin_upper
    X[:, 1] = X[:, 2] + X[:, 0] / factor
    assert restricted_eigenvalue(gram_of(X), 1).verdict == Verdict.VIOLATED


def test_several_columns_in_huge_units_leave_the_curvature_of_the_rest():
    found = restricted_eigenvalue(np.diag([1e24, 1e20, 1e16, 1, 1, 1, 1]), 1)
    assert found.curvature == pytest.approx(1)


def test_a_column_in_tiny_units_is_not_called_collinear():
    X = design(150, 160, 0) * np.r_[1e-6, np.ones(159)]
    assert restricted_eigenvalue(gram_of(X), 1).verdict != Verdict.VIOLATED


def test_a_dense_flat_direction_has_a_closed_form():
    # v'Γv = 1 − (Σv)²/p, whose least value over ‖v‖₁² ≤ 16k is 1 − 16k/p.
    found = restricted_eigenvalue(np.eye(80) - 1 / 80, 2)
    assert found.margin == pytest.approx(0.6)
    assert found.margin_upper == pytest.approx(0.6)


def test_more_columns_than_rows_can_be_certified():
    n_obs = 150
    found = restricted_eigenvalue(gram_of(design(n_obs, 160, 0)), 1)
    assert found.verdict == Verdict.SUPPORTED
    assert found.margin > 0.02
    assert found.re_tolerance >= found.curvature / (n_obs + 1)


def test_the_programme_beats_every_shrinking_of_the_entries():
    gram = gram_of(design(300, 100, 1))
    off_diagonal = gram - np.diag(gram.diagonal())
    shrunk = max(
        np.linalg.eigvalsh(gram - np.clip(off_diagonal, -level, level))[0] - 15 * level
        for level in np.linspace(0, 0.05, 26)
    )
    assert restricted_eigenvalue(gram, 1).margin > 1.2 * shrunk


def test_the_witness_is_flatter_than_any_sparse_vector_tried():
    gram = gram_of(design(25, 22, 2))
    subsets = map(list, itertools.islice(itertools.combinations(range(22), 16), 0, None, 97))
    flattest = min(np.linalg.eigvalsh(gram[np.ix_(each, each)])[0] for each in subsets)
    assert restricted_eigenvalue(gram, 1).margin_upper <= flattest


@pytest.mark.parametrize("n_obs", [60, 500])
def test_collinear_columns_are_refuted_by_name(n_obs):
    table = pd.DataFrame(design(n_obs, 90, 3)).add_prefix("x")
    table["spread"] = table["x3"] - table["x7"]
    found = restricted_eigenvalue(table.cov(), 1)
    assert found.verdict == Verdict.VIOLATED
    assert (found.curvature, found.re_tolerance) == (0, 0)
    assert "spread, x3, x7," in found.reason


def test_an_open_bracket_is_inconclusive():
    found = restricted_eigenvalue(gram_of(design(60, 120, 4)), 1)
    assert found.verdict == Verdict.INCONCLUSIVE
    assert found.margin == 0 < found.margin_upper


@pytest.mark.parametrize("unit", [1e-18, 1e18])
def test_units_and_column_order_do_not_matter(unit):
    gram, order = gram_of(design(120, 50, 5)), np.random.default_rng(0).permutation(50)
    first = restricted_eigenvalue(gram, 1)
    second = restricted_eigenvalue(unit * gram[np.ix_(order, order)], 1)
    assert second.margin / unit == pytest.approx(first.margin)
    assert second.margin_upper / unit == pytest.approx(first.margin_upper)


@pytest.mark.parametrize("gram", [np.zeros((30, 30)), np.ones((30, 30)), np.diag([1.0, 0.0])])
def test_degenerate_matrices_are_violated(gram):
    assert restricted_eigenvalue(gram, 1).verdict == Verdict.VIOLATED


@pytest.mark.parametrize(
    ("gram", "message"),
    [
        (np.ones((3, 2)), "square"),
        ([[1, 0], [1, 1]], "symmetric"),
        ([[1, 2], [2, 1]], "eigenvalue"),
        ([[1e12, 2e6], [2e6, 1]], "eigenvalue"),
    ],
)
def test_a_matrix_that_is_no_gram_matrix_is_refused(gram, message):
    with pytest.raises(ValueError, match=message):
        restricted_eigenvalue(gram, 1)

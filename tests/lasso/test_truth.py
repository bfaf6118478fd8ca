import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.tsa.vector_ar.util import comp_matrix
from statsmodels.tsa.vector_ar.var_model import VARProcess

from lasso import VAR, paper_example, sparse_var, true_errors


def test_drive_is_the_recursion():
    process = sparse_var(4, 2, n_lags=3, radius=0.9, rng=0)
    shocks = np.random.default_rng(1).standard_normal((process.burn_in + 57, 4))
    path = np.zeros((3, 4))
    for shock in shocks:
        path = np.vstack([path, path[-3:].ravel() @ process.coef + shock])
    np.testing.assert_allclose(process.drive(shocks), path[-57:], atol=1e-10)


def test_autocovariances_agree_with_statsmodels():
    loadings = np.random.default_rng(0).standard_normal((3, 4))
    process = VAR(sparse_var(3, 3, n_lags=2, rng=2).coef, loadings=loadings)
    matrices = np.array([process.coef[3:].T, process.coef[:3].T])
    expected = VARProcess(matrices, None, loadings @ loadings.T).acf(4).transpose(0, 2, 1)
    np.testing.assert_allclose(process.autocovariances(4), expected, atol=1e-10)


@pytest.mark.parametrize(
    ("n_lags", "series", "targets"),
    [(1, [0, 1, 2, 3], [0, 1, 2, 3]), (2, [2, 0], [1, 2]), (3, [3, 2, 1, 0], [1])],
)
def test_best_predictor_is_the_limit_of_least_squares(n_lags, series, targets):
    process = sparse_var(4, 3, n_lags=2, radius=0.8, noise="weibull", shape=1, rng=3)
    path = process.sample(200_000, rng=4)
    X = np.hstack([path[lag : lag - n_lags, series] for lag in range(n_lags)])
    Y = path[n_lags:, targets]
    fitted = np.linalg.lstsq(X, Y)[0]
    truth = process.best_predictor(n_lags, series=series, targets=targets)
    np.testing.assert_allclose(truth.coef, fitted, atol=0.012)
    np.testing.assert_allclose(truth.covariance, X.T @ X / len(X), atol=0.06)
    np.testing.assert_allclose(truth.residual_covariance, np.cov((Y - X @ fitted).T), atol=0.04)


def test_sparse_var_has_the_sparsity_and_radius_asked_for():
    process = sparse_var(12, 3, n_lags=2, radius=0.7, rng=5)
    assert (np.count_nonzero(process.best_predictor(4).coef, axis=0) == 3).all()
    companion = comp_matrix(np.array([process.coef[12:].T, process.coef[:12].T]))
    assert np.abs(np.linalg.eigvals(companion)).max() == pytest.approx(0.7)


@pytest.mark.parametrize(
    ("noise", "shape", "law"),
    [("normal", None, stats.norm()), ("t", 5, stats.t(5)), ("weibull", 0.7, stats.dweibull(0.7))],
)
def test_noise_has_its_law_and_unit_variance(noise, shape, law):
    draws = VAR([[0.0]], noise, shape).sample(20_000, rng=6)[:, 0]
    assert stats.kstest(draws * law.std(), law.cdf).pvalue > 0.001


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: VAR([[1.0]]), "not stationary"),
        (lambda: VAR(np.zeros((3, 2))), "square block"),
        (lambda: VAR([[0.5]], "t", 2), "no variance"),
        (lambda: VAR([[0.5]], "weibull"), "give a shape"),
        (lambda: sparse_var(3, 4), "lower it"),
        (lambda: VAR([[0.5]]).best_predictor(series=[1]), "distinct positions"),
    ],
)
def test_bad_input_names_its_cause(build, message):
    with pytest.raises(ValueError, match=message):
        build()


@pytest.mark.parametrize("number", [1, 2, 3, 4, 5])
def test_the_papers_examples_have_their_stated_constants(number):
    example = paper_example(number, n_series=3)
    X, Y = example.sample(30_000, rng=number)
    known = example.constants
    assert np.linalg.lstsq(X, Y)[0] == pytest.approx(example.coef, abs=0.03)
    variances = np.linalg.eigvalsh(np.cov(X.T))
    assert 0.94 * known["min_eigenvalue"] < variances[0] < variances[-1] < 1.06 * 4 / 3
    levels = np.array([1.5, 2.5, 3.5])
    for values, name in (X.sum(axis=1) / 3**0.5, "tail"), ((Y - X @ example.coef)[:, 0], "noise"):
        envelope = 2 * np.exp(-((levels / known[f"{name}_scale"]) ** known["tail_exponent"]))
        assert (np.mean(np.abs(values)[:, None] > levels, axis=0) < envelope).all()


def test_the_gaussian_example_mixes_as_fast_as_stated():
    from mixing import GaussianVARMixing

    example, lags = paper_example(1, n_series=3), np.arange(1, 30)
    stated = example.constants["mixing_prefactor"] * np.exp(
        -example.constants["mixing_rate"] * lags
    )
    assert (GaussianVARMixing(example.coef.T).beta(lags) <= stated).all()


def test_true_errors_follow_the_data_into_other_units():
    process = sparse_var(3, 2, rng=0)
    series = process.sample(200, rng=0)
    spreads = series.std(axis=0)
    X, Y = (series / spreads)[:-1], (series / spreads)[1:]
    found = true_errors(X, Y, np.zeros((3, 3)), process.best_predictor(), scales=(spreads, spreads))
    signal = series[:-1] @ process.coef / spreads
    assert found.prediction == pytest.approx(signal.var(axis=0).sum())
    assert found.share == pytest.approx(found.prediction / Y.var(axis=0).sum())
    assert found.sparsity == 2


def test_the_rows_of_a_labelled_coefficient_frame_follow_its_columns():
    coef = pd.DataFrame([[0.1, 0.2], [0.3, 0.4]], list("ab"), list("ab"))
    assert np.array_equal(VAR(coef[::-1]).coef, coef)

"""The bias of least squares when today's error moves tomorrow's predictors, as in any VAR.

With p persistent predictors each own-lag coefficient is too small by about pρ/T. That is far
above its standard error once p exceeds √T, and no sandwich estimate of the variance shows it. The
estimate is only of first order, so the bounds correct by it and then allow for as much again.
"""

import numpy as np
from scipy import fft

from lasso.columns import column_groups
from lasso.errors.blocks import Blocks
from lasso.errors.dependence import fft_size
from mixing.series import FloatArray

MAX_LAGS = 100  # A correlation of 0.98 has by then given all but 2% of its bias.


def feedback(
    blocks: Blocks, residuals: FloatArray, n_fitted: float, *, absorbed: bool
) -> tuple[FloatArray, float]:
    """Return U, such that ``weights'·errors`` has a mean of about ``−weights'·U``.

    U_t = Σ_{h>0} τ_h·ℓ_{t−h}·w_{t−h}, where τ_h is the mean of the h-th subdiagonal of the hat
    matrix of ``n_fitted`` predictors, and ℓ_t is the leverage of row t over the mean leverage.
    The second result is the variance of ``weights'·U`` over that of ``weights'·errors``.

    ``absorbed`` says that the residuals come from least squares on those predictors, which takes a
    share Στ_h²/τ_0 of both τ and the errors.
    """
    n_obs, predictors = len(residuals), blocks.predictors
    size, n_lags = fft_size(n_obs), min(MAX_LAGS, n_obs // 8)
    correlations = fft.irfft(predictors.power)[: n_lags + 1] / max(1, predictors.n_columns)
    # A predictor's covariance with itself is disturbed too, which counts as one more column.
    own, diagonals = (n_fitted + 1) / n_obs, ((n_fitted + 1) * correlations + 1) / n_obs
    diagonals[0] = 0.0
    kept = max(1 - own - 2 * diagonals @ diagonals / own, (1 - own) / 4) if absorbed else 1.0
    diagonals /= kept**2
    transfer = fft.rfft(diagonals, size)
    leverages = (predictors.products[0] + 1) / (predictors.n_columns + 1)
    fed_back = residuals * leverages[:, None]
    for group in column_groups(*fed_back.shape):
        spectrum = fft.rfft(fed_back[:, group], size, axis=0) * transfer[:, None]
        fed_back[:, group] = fft.irfft(spectrum, size, axis=0)[:n_obs]
    power = predictors.power + np.finfo(float).eps
    noise = np.average(np.abs(transfer - diagonals @ correlations) ** 2, weights=power) * kept
    return fed_back, float(noise)

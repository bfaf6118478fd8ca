"""Refit tuned constants one at a time, by trying multiples of each on the same simulated paths."""

import contextlib
import sys
from unittest.mock import patch

import numpy as np

from tests.benchmarks.harness import Study

FACTORS = (0.5, 0.75, 1.33, 2.0)


@contextlib.contextmanager
def changed(module, name, value):
    """Set a constant, and forget whatever its folder has cached under another value."""

    def forget():
        folder = [m for key, m in sys.modules.items() if key.startswith(f"{module.__package__}.")]
        for member in (member for each in folder for member in vars(each).values()):
            getattr(member, "cache_clear", lambda: None)()

    with patch.object(module, name, value):
        forget()
        yield
    forget()


def scan(title, module, losses, quick, names=None):
    """``losses()`` has a row for each case: its loss, then a flag for each kind of wrong claim.

    A value moves only if no kind of wrong claim gets commoner, and the loss falls by more than two
    standard errors, since the best of several trials gains something by chance.
    """
    base, rows, factors = np.c_[losses()], [], FACTORS[::3] if quick else FACTORS
    for name in names or filter(str.isupper, vars(module)):
        value, gains, cells = getattr(module, name), {}, []
        for factor in factors:
            with changed(module, name, value * factor):
                loss, *wrong = (np.c_[losses()] - base).T
            gain, error = -loss.mean(), loss.std() / np.sqrt(len(loss))
            added = [int(kind.sum()) for kind in wrong]
            if gain > 2 * error and max(added, default=0) <= 0:
                gains[factor] = gain
            cells.append(", ".join([f"{-gain:+.3f} ± {error:.3f}", *map("{:+d}".format, added)]))
        best = max(gains, key=gains.get, default=1.0)
        rows.append([name, f"{value:.3g}", f"{value * best:.3g}", *cells])
    header = ["constant", "present", "refitted", *(f"change at ×{factor}" for factor in factors)]
    return Study(title, header, rows)

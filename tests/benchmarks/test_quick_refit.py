import importlib
import re

import pytest

from tests.benchmarks.__main__ import load, names, tables
from tests.benchmarks.harness import ROOT

PACKAGES = "mixing", "tails", "concentration", "lasso"
TUNINGS = [
    importlib.import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
    for package in PACKAGES
    for path in sorted((ROOT / package).rglob("tuning.py"))
]


def refit_of(tuning):
    return re.search(r"benchmarks refit (\w+)", tuning.__doc__)[1]


def test_each_file_of_tuned_constants_names_a_refit():
    assert set(map(refit_of, TUNINGS)) == set(names("refit"))


@pytest.mark.parametrize("name", names("refit"))
def test_a_refit_reaches_every_constant_and_restores_it(name):
    def constants():
        own = (vars(tuning) for tuning in TUNINGS if refit_of(tuning) == name)
        return {key: value for each in own for key, value in each.items() if key.isupper()}

    before = constants()
    shown = re.findall(r"\w+", tables(load("refit", name).run(seed=1, quick=True, n_jobs=1), 1))
    assert [key for key in before if key not in shown] == []
    assert constants() == before

"""The inequalities of the catalogue. docs/catalogue.md has the notation."""

import math
from collections.abc import Callable, Iterator, Mapping
from types import MappingProxyType
from typing import Any

from concentration.bounds.base import TailBound
from concentration.bounds.bernstein import bernstein_bound
from concentration.bounds.blocking import textbook_bound
from concentration.bounds.mean import chebyshev_bound, explicit_bound, mean_bound, moment_bound
from concentration.bounds.merlevede import merlevede_bound
from concentration.martingale.fixed import martingale_bound
from concentration.processes import FiniteChain, Process
from concentration.published import formulas
from concentration.published.entry import (
    ABSOLUTE_GAP,
    BOUNDED,
    CHAIN,
    CONDITIONAL_TAIL,
    GAP,
    INDEPENDENT,
    MARTINGALE,
    MIXES,
    REVERSIBLE,
    SCALAR,
    CatalogueEntry,
)
from concentration.published.formulas import Exponent
from concentration.published.markov import markov_bound
from tails import Bounded

PAULIN = "Paulin (2015), Electronic Journal of Probability 20(79)"
FORMAL = "a formal proof in Isabelle"
RESTATED = "a restatement by others"
PROVED_HERE = "proved in docs/theory"


def _independent() -> Iterator[CatalogueEntry]:
    needs = SCALAR, INDEPENDENT, BOUNDED
    yield CatalogueEntry(
        "hoeffding",
        "Hoeffding (1963), Journal of the American Statistical Association 58",
        "exp(−2Tt²/R²)",
        FORMAL,
        needs,
        lambda p, n: formulas.hoeffding(n, p.span),
    )
    yield CatalogueEntry(
        "bennett",
        "Bennett (1962), Journal of the American Statistical Association 57",
        "exp(−(Tσ²/b²)·h(bt/σ²)), with h(u) = (1 + u) log(1 + u) − u",
        FORMAL,
        needs,
        lambda p, n: formulas.bennett(n, p.variance, p.max_deviation),
    )
    yield CatalogueEntry(
        "bernstein",
        "Bernstein (1924), as in Bennett (1962)",
        "exp(−Tt²/(2σ² + 2bt/3))",
        RESTATED,
        needs,
        lambda p, n: formulas.bernstein(n, 2 * p.variance, 2 * p.max_deviation / 3),
    )
    yield CatalogueEntry(
        "maurer-pontil",
        "Maurer and Pontil (2009), Conference on Learning Theory",
        "δ at t = √(2s²L/T) + 7RL/(3(T − 1)), with L = log(2/δ) and s² the sample variance",
        RESTATED,
        needs,
        lambda p, n: formulas.maurer_pontil(n, p.span),
        lambda p, paths, level: formulas.maurer_pontil_radius(
            paths.shape[1], p.span, paths.var(axis=1, ddof=1), level
        ),
    )
    yield CatalogueEntry(
        "matrix-bernstein",
        "Tropp (2012), Foundations of Computational Mathematics 12",
        "d·exp(−Tt²/(2σ² + 2bt/3)), for the largest eigenvalue of d × d matrices",
        RESTATED,
        (INDEPENDENT, BOUNDED),
        _matrix_bernstein,
    )


def _matrix_bernstein(process: Any, n_obs: int) -> Exponent:
    scalar = formulas.bernstein(n_obs, 2 * process.variance, 2 * process.max_deviation / 3)
    return lambda t: scalar(t) - math.log(getattr(process, "dimension", 1))


def _martingales() -> Iterator[CatalogueEntry]:
    needs = SCALAR, MARTINGALE, BOUNDED
    yield CatalogueEntry(
        "azuma",
        "Azuma (1967), Tôhoku Mathematical Journal 19",
        "exp(−Tt²/(2b²))",
        RESTATED,
        needs,
        lambda p, n: formulas.hoeffding(n, 2 * p.max_deviation),
    )
    yield CatalogueEntry(
        "freedman",
        "Freedman (1975), Annals of Probability 3",
        "exp(−Tt²/(2v + 2bt/3))",
        RESTATED,
        needs,
        lambda p, n: formulas.bernstein(n, 2 * p.conditional_variance, 2 * p.max_deviation / 3),
    )


def _chains() -> Iterator[CatalogueEntry]:
    reversible = CHAIN, REVERSIBLE, GAP
    yield CatalogueEntry(
        "leon-perron",
        "León and Perron (2004), Annals of Applied Probability 14",
        "exp(−2Tt²(1 − λ)/((1 + λ)R²)), with λ = max(1 − γ, 0)",
        RESTATED,
        reversible,
        lambda c, n: formulas.hoeffding(formulas.effective_size(n, c.spectral_gap), c.span),
    )
    yield CatalogueEntry(
        "fan-jiang-sun",
        "Fan, Jiang and Sun (2021), Journal of Machine Learning Research 22",
        "exp(−2Tt²(1 − λ)/((1 + λ)R²)), with λ = 1 − γ*",
        "the paper's abstract",
        (CHAIN, ABSOLUTE_GAP),
        lambda c, n: formulas.hoeffding(
            formulas.effective_size(n, c.absolute_spectral_gap), c.span
        ),
    )
    yield CatalogueEntry(
        "jiang-sun-fan",
        "Jiang, Sun and Fan (2018), arXiv:1805.10721",
        "exp(−Tt²/(2σ²(1 + λ)/(1 − λ) + 2abt)), with λ = 1 − γ*, a = 5/γ*, or 1/3 if λ = 0",
        "",
        (CHAIN, ABSOLUTE_GAP),
        lambda c, n: formulas.jiang_sun_fan(
            n, c.absolute_spectral_gap, c.variance, c.max_deviation
        ),
    )
    yield CatalogueEntry(
        "paulin",
        PAULIN,
        "exp(−Tt²γ/(4σ² + 10bt))",
        "",
        reversible,
        lambda c, n: formulas.bernstein(n * c.spectral_gap, 4 * c.variance, 10 * c.max_deviation),
    )
    yield CatalogueEntry(
        "paulin-variance",
        PAULIN,
        "exp(−Tt²/(2σ²_as + 1.6σ² + 10bt/γ))",
        "Gyori's code for the bound",
        reversible,
        lambda c, n: formulas.paulin_variance(
            n, c.spectral_gap, c.variance, c.max_deviation, c.asymptotic_variance
        ),
    )
    yield CatalogueEntry(
        "paulin-pseudo",
        PAULIN,
        "exp(−Tt²γ_ps/(8σ²(1 + 1/(Tγ_ps)) + 20bt))",
        RESTATED,
        (CHAIN, MIXES),
        lambda c, n: formulas.paulin_pseudo(n, c.pseudo_spectral_gap, c.variance, c.max_deviation),
    )
    yield CatalogueEntry(
        "paulin-mixing",
        PAULIN,
        "exp(−2Tt²/(9τR²))",
        RESTATED,
        (CHAIN, MIXES),
        lambda c, n: formulas.hoeffding(n / (9 * c.mixing_time), c.span),
    )
    yield CatalogueEntry(
        "lezaud",
        "Lezaud (1998), Annals of Applied Probability 8",
        "exp(γ/5 − Tt²γ/(2σ²(1 + x/2 + √(1 + x)))), with x = 5bt/σ²",
        "",
        reversible,
        lambda c, n: formulas.lezaud(n, c.spectral_gap, c.variance, c.max_deviation),
    )
    yield CatalogueEntry(
        "glynn-ormoneit",
        "Glynn and Ormoneit (2002), Statistics & Probability Letters 56",
        "exp(−2T(t − mR/T)²/(mR)²), for t > mR/T",
        "",
        (CHAIN, MIXES),
        lambda c, n: formulas.hoeffding(n, c.doeblin_time * c.span, c.doeblin_time * c.span / n),
    )
    yield CatalogueEntry(
        "rio",
        "Rio (2000), Comptes Rendus de l'Académie des Sciences I 330",
        "exp(−2Tt²/(R(1 + 2Σφ))²)",
        "",
        (CHAIN, MIXES),
        lambda c, n: formulas.hoeffding(n, (1 + 2 * c.phi_sum) * c.span),
    )


def _markov(chain: FiniteChain, n_obs: int) -> TailBound:
    mixes = math.isfinite(chain.mixing_time)
    return markov_bound(
        chain.spectral_gap,
        n_obs,
        span=chain.span,
        variance=chain.variance,
        reversible=chain.is_reversible,
        mixing_time=int(chain.mixing_time) if mixes else None,
        pseudo_gap=chain.pseudo_spectral_gap or None,
        max_deviation=chain.max_deviation,
        asymptotic_variance=chain.asymptotic_variance,
    )


def _martingale(process: Process, n_obs: int) -> TailBound:
    """The envelope and the variance must hold given the past."""
    tail = process.tail if process.is_independent else Bounded(process.max_deviation)
    variance = process.conditional_variance
    return martingale_bound(tail, n_obs, variance=variance if variance < math.inf else None)


def _with_variances(make: Callable[..., TailBound]) -> Callable[[Process, int], TailBound]:
    return lambda p, n: make(
        p.tail, p.dependence, n, variance=p.variance, block_variance=p.block_variance
    )


def _ours() -> Iterator[CatalogueEntry]:
    def entry(name: str, function: Callable[..., TailBound], *rest: Any) -> CatalogueEntry:
        needs, make = rest or ((SCALAR,), _with_variances(function))
        summary = (function.__doc__ or "").partition("\n")[0].rstrip(".")
        reference = f"concentration.{function.__name__}"
        return CatalogueEntry(name, reference, summary, PROVED_HERE, needs, make)

    yield entry("markov", markov_bound, (CHAIN, GAP), _markov)
    yield entry("martingale", martingale_bound, (SCALAR, MARTINGALE, CONDITIONAL_TAIL), _martingale)
    yield entry("best", mean_bound)
    yield entry("explicit", explicit_bound)
    yield entry("moments", moment_bound)
    yield entry("chebyshev", chebyshev_bound)
    yield entry("merlevede", merlevede_bound)
    yield entry(
        "blocking",
        textbook_bound,
        (SCALAR,),
        lambda p, n: textbook_bound(p.tail, p.dependence, n),
    )
    yield entry(
        "subexponential",
        bernstein_bound,
        (SCALAR, INDEPENDENT),
        lambda p, n: bernstein_bound(p.tail, n),
    )


catalogue: Mapping[str, CatalogueEntry] = MappingProxyType(
    {entry.name: entry for entry in (*_independent(), *_martingales(), *_chains(), *_ours())}
)

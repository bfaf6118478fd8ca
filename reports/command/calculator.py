"""``mixbound bound``: from constants on the command line to a record."""

import math
from typing import Any

import numpy as np

import concentration
import mixing
import tails
from concentration import TailBound
from concentration.bounds.base import Inapplicable
from concentration.bounds.sample_size import least_n_obs
from mixing.series import Basis, InputError, check_positive
from reports.records.calculator import (
    ChosenBound,
    GuaranteePart,
    GuaranteeRecord,
    MeanPart,
    MeanRecord,
)

_N_DEVIATIONS = 80
_CHAIN_OPTIONS = ("irreversible", "burn_in", "start_ratio")
_NOT_FOR_CHAINS = ("tail_scale", "tail_exponent", "tail_index", "block_variance", "merlevede")


def bound_mean(options: dict[str, Any]) -> MeanRecord:
    if options["deviation"] is not None:
        check_positive("deviation", options["deviation"])
    is_chain = options["gap"] is not None or options["mixing_time"] is not None
    part = _chain_part(options) if is_chain else _mixing_part(options)
    return MeanRecord.made_by(["bound", "mean"], options, mean=part)


def bound_lasso(options: dict[str, Any]) -> GuaranteeRecord:
    from lasso import guarantee

    if options["tail_scale"] is None:
        raise InputError("The guarantee needs the tail's scale K; give --tail-scale.")
    found = guarantee(**options)
    part = GuaranteePart.of(found, best=found.best.name)
    return GuaranteeRecord.made_by(["bound", "lasso"], options, guarantee=part)


def _mixing_part(options: dict[str, Any]) -> MeanPart:
    if any(options[name] not in (None, False) for name in _CHAIN_OPTIONS):
        raise InputError("Only a Markov chain has a start; give --gap or --mixing-time.")
    tail, dependence = _tail(options), _dependence(options)
    known = {name: options[name] for name in ("variance", "block_variance")}
    n_obs, n_coordinates = options["n_obs"], options["n_coordinates"]
    deviation, failure_prob = options["deviation"], options["failure_prob"]
    best = concentration.max_bound(tail, dependence, n_obs, n_coordinates, **known)
    needed = deviation and concentration.required_n_obs(
        tail, dependence, deviation, failure_prob, n_coordinates=n_coordinates, **known
    )
    others = _classical(tail, dependence, options, known)
    return _mean_part(
        best, others, options, tail=repr(tail), dependence=dependence.claim, n_obs_needed=needed
    )


def _chain_part(options: dict[str, Any]) -> MeanPart:
    limit, span = options["limit"], options["span"]
    if limit is None and span is None:
        raise InputError("A chain's bound is for bounded values; give --span.")
    if options["n_coordinates"] != 1:
        raise InputError("A chain's bound is for one mean; leave out --n-coordinates.")
    for name in _NOT_FOR_CHAINS:
        if options[name] is not None:
            raise InputError(f"A chain's bound does not use `{name}=`; leave it out.")
    span = 2 * check_positive("limit", limit) if span is None else span
    known = {name: options[name] for name in ("variance", "mixing_time", "burn_in", "start_ratio")}
    known |= {"span": span, "max_deviation": limit, "reversible": not options["irreversible"]}

    def bound(n_obs: int) -> TailBound:
        return concentration.markov_bound(options["gap"], n_obs, **known)

    deviation, failure_prob = options["deviation"], options["failure_prob"]
    speed = "gap" if options["gap"] is not None else "mixing_time"
    return _mean_part(
        bound(options["n_obs"]),
        {},
        options,
        tail=f"values that span {span:g}",
        dependence=f"a {'reversible ' * known['reversible']}Markov chain with "
        f"{speed.replace('_', ' ')} {options[speed]:g}",
        n_obs_needed=deviation
        and least_n_obs(lambda n_obs: bound(n_obs).radius(failure_prob) / deviation, start=100),
    )


def _mean_part(
    best: TailBound, others: dict[str, TailBound], options: dict[str, Any], **given: Any
) -> MeanPart:
    """Record each named bound's radius, its choices, and its curve."""
    candidates = [("candidate", bound) for bound in getattr(best, "candidates", ())]
    bounds, deviation = [("best", best), *candidates, *others.items()], options["deviation"]
    choices = [bound.explain(options["failure_prob"]) for _, bound in bounds]
    radii = [choice.radius for choice in choices if 0 < choice.radius < math.inf] or [1.0]
    grid = np.geomspace(min(radii) / 4, min(3 * max(radii), 100 * min(radii)), _N_DEVIATIONS)
    parts = [
        ChosenBound.of(
            choice,
            name=name,
            applies=bound.applies,
            probability=deviation and bound.probability(deviation),
            probabilities=bound.probability(grid),
        )
        for (name, bound), choice in zip(bounds, choices, strict=True)
    ]
    return MeanPart.of(deviations=grid, bounds=parts, **given)


def _classical(
    tail: tails.Envelope,
    dependence: mixing.Dependence,
    options: dict[str, Any],
    known: dict[str, Any],
) -> dict[str, TailBound]:
    n_obs, log_count = options["n_obs"], math.log(options["n_coordinates"])
    given = options["merlevede"] and concentration.MerlevedeConstants(*options["merlevede"])
    bounds = {
        "blocking": concentration.textbook_bound(
            tail, dependence, n_obs, log_coordinates=log_count
        ),
        "merlevede": concentration.merlevede_bound(
            tail, dependence, n_obs, constants=given, **known
        ),
        "bernstein": concentration.bernstein_bound(tail, n_obs, log_coordinates=log_count),
    }
    refusals = {
        "merlevede": log_count > 0 and "This form bounds one mean, not the largest of several.",
        "bernstein": not options["independent"] and "It needs independent values.",
    }
    return bounds | {
        name: Inapplicable(bounds[name].method, Basis.ASSUMED, reason=reason)
        for name, reason in refusals.items()
        if reason
    }


def _tail(options: dict[str, Any]) -> tails.Envelope:
    scale, exponent, index = (options[f"tail_{name}"] for name in ("scale", "exponent", "index"))
    limit = options["span"] if options["limit"] is None else options["limit"]
    if limit is not None and scale is None:
        return tails.Bounded(limit)
    if scale is None or (exponent is None and index is None):
        raise InputError(
            "Give --tail-scale with --tail-exponent or --tail-index, or --limit alone."
        )
    return (
        tails.Subweibull(exponent, scale) if index is None else tails.PolynomialTail(index, scale)
    )


def _dependence(options: dict[str, Any]) -> mixing.Dependence:
    if options["independent"]:
        return mixing.Independent()
    prefactor = options["mixing_prefactor"]
    given = {} if prefactor is None else {"prefactor": prefactor}
    if options["mixing_power"] is not None:
        return mixing.PolynomialMixing(options["mixing_power"], **given)
    return mixing.GeometricMixing(options["mixing_rate"], options["mixing_exponent"], **given)

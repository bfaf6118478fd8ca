"""How an option is declared, and the groups of options that several commands share."""

import argparse
from collections.abc import Callable
from typing import Any, TypeAlias

Add: TypeAlias = Callable[..., None]

REPEATED: dict[str, Any] = {"action": "append", "default": []}


def adder(group: Any, **shared: Any) -> Add:
    """Return the function that adds an option to a parser or a group.

    It takes the option as the help shows it: "--lags D", "--side {upper,lower}" for a choice, or a
    flag alone for a switch. The ``shared`` settings are for those that take a free value.
    """

    def add(usage: str, text: str, **settings: Any) -> None:
        flags = [word for word in usage.split() if word.startswith("-")]
        values = tuple(usage.split()[len(flags) :])
        if not values:
            settings = {"action": "store_true"} | settings
        elif values[0].startswith("{"):
            settings = {"choices": values[0].strip("{}").split(",")} | settings
        elif len(values) == 1:
            settings = shared | settings | {"metavar": values[0]}
        else:
            settings = shared | settings | {"metavar": values, "nargs": len(values)}
        group.add_argument(*flags, help=text, **settings)

    return add


def add_reading(parser: argparse.ArgumentParser) -> None:
    add = adder(group := parser.add_argument_group("reading, where the file is ambiguous"))
    add("--missing MARK", "a mark for a missing value, or none; may be repeated", action="append")
    add("--value NAME", "the column of values in a long table, or a name for a grid's series")
    add("--sheet NAME", "the sheet of a workbook, or the file in a zip")
    add("--time-column NAME", "the column that gives the time, or none")
    add("--decimal MARK", "the decimal mark: . or ,", choices=[".", ","])
    add("--encoding NAME", "the encoding of a text file, such as cp1251")
    add("--skip-rows N", "ignore the first N lines or rows", type=int)
    add("--header N", "the number of rows of names that come first, or none")
    add = adder(group.add_mutually_exclusive_group())
    add("--day-first", "01/02 is 1 February", default=None)
    add("--month-first", "01/02 is January 2", dest="day_first", action="store_false", default=None)


def add_constants(parser: argparse.ArgumentParser) -> tuple[Add, Add]:
    """Add what both calculators take; return how to add another dependence, and another tail."""
    add = adder(parser)
    add("--n-obs T", "the sample size, such as 1e6", type=whole, required=True)
    add_failure_prob(add)
    add = adder(group := parser.add_argument_group("the dependence"), type=float)
    dependence = adder(group.add_mutually_exclusive_group(required=True), type=float)
    dependence("--mixing-rate C", "c in β(ℓ) ≤ 2·exp(−c·ℓ^γ1)")
    dependence("--mixing-power A", "a in β(ℓ) ≤ ℓ^−a")
    dependence("--independent", "β = 0")
    add("--mixing-exponent G", "γ1 (default: 1)", default=1.0)
    add("--mixing-prefactor F", "the factor in front of either decay")
    add = adder(group := parser.add_argument_group("the tail"), type=float)
    add("--tail-scale K", "K in either tail")
    tail = adder(group.add_mutually_exclusive_group(), type=float)
    tail("--tail-exponent G", "γ2 in P(|x| ≥ t) ≤ 2·exp(−(t/K)^γ2)")
    tail("--tail-index A", "a in P(|x| ≥ t) ≤ (K/t)^a")
    return dependence, tail


def add_failure_prob(add: Add) -> None:
    text = "δ, the chance that a bound may fail (default: 0.05)"
    add("--failure-prob P", text, type=float, default=0.05)


def add_running(parser: argparse.ArgumentParser) -> None:
    add = adder(parser.add_argument_group("running"))
    add("--seed N", "the random seed (default: 0)", type=seed, default=0)
    add("--jobs N", "cores to use, or -1 for all (default: 1); the numbers stay the same", type=int)
    add("--scheduler ADDRESS", "run on this Dask cluster")


def add_output(parser: argparse.ArgumentParser) -> Add:
    add = adder(parser.add_argument_group("output"))
    add("--json", "print only the record")
    add("-o --output FILE", "save as .html, .pdf, .tex, .csv or .json; may be repeated", **REPEATED)
    add("--full", "put everything in a .pdf or .tex")
    add("--force", "let -o replace any file")
    return add


def seed(text: str) -> int:
    if int(text) < 0:
        raise ValueError(text)
    return int(text)


def whole(text: str) -> int:
    """Read a count, which may be written as 1e6. argparse puts this name in its message."""
    number = float(text)
    if not number.is_integer():
        raise ValueError(text)
    return int(number)

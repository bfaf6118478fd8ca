"""The commands and their options. Each option is stored under the keyword that it fills."""

import argparse
from typing import Any, NoReturn

from reports.command import options
from reports.command.options import REPEATED, Add, adder, whole

_DESCRIPTION = "Find how well a Lasso on time series forecasts, and what the data let you assume."
_EPILOG = (
    "Try: mixbound check --example macro. The exit status is 0 when it ran, 1 for a finding "
    "under verify, compare or --strict, 2 for unusable input, and 3 for any other failure."
)
_NAMES: dict[str, Any] = {"action": "extend", "type": lambda text: text.split(",")}
_BOUNDS = (
    "best, explicit, moments, chebyshev, blocking, merlevede, bernstein, a name from the "
    "catalogue such as hoeffding or paulin, or FILE.py:FUNCTION for your own function of "
    "(process, n_obs, deviation)"
)
_PROCESSES = (
    "ar1 (the default), arma, normal, laplace, uniform, student, copula, chain, moving-sum, "
    "keep-or-redraw, volatility, garch or andrews"
)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"mixbound: {message}; see {self.prog} --help.\n")

    def print_help(self, file: Any = None) -> None:
        print(self.format_help(), end="", file=file)  # argparse would hide a failed write.


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> NoReturn:
        from importlib.metadata import version

        print(f"mixbound {version('mixbound')}")
        parser.exit()


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="mixbound", description=_DESCRIPTION, epilog=_EPILOG)
    parser.add_argument(
        "--version", action=_Version, nargs=0, default=argparse.SUPPRESS, help="show the version"
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    _check(_command(commands, "check", "judge a fit's forecasts, error, links and assumptions"))
    _means(_command(commands, "mean", "give each series' mean, with an interval"))
    _inspect(_command(commands, "inspect", "show how a file is read, before any statistics"))
    bound = _command(commands, "bound", "the calculator: constants in, bounds out")
    kinds = bound.add_subparsers(required=True, metavar="KIND")
    _mean(_command(kinds, "mean", "tail bounds for the mean of a mixing series"))
    _lasso(_command(kinds, "lasso", "what the theory promises of the Lasso, and from what T"))
    _verify(_command(commands, "verify", "test a bound against a process whose truth is known"))
    _compare(_command(commands, "compare", "set several bounds against the truth, over T or δ"))
    _render(_command(commands, "render", "turn a saved record into HTML, PDF, LaTeX or CSV"))
    return parser


def _command(commands: Any, name: str, summary: str) -> argparse.ArgumentParser:
    parser = commands.add_parser(
        name, help=summary, description=f"{summary[0].upper()}{summary[1:]}."
    )
    parser.set_defaults(action=parser.prog.removeprefix("mixbound "))
    return parser


def _check(parser: argparse.ArgumentParser) -> None:
    add = _add_data(parser)
    add("--target A,B", "the series to predict (default: all)", **_NAMES)
    add("--exog A,B", "predictors from the same period", **_NAMES)
    add(
        "--transform {file,auto,none,diff,logdiff,seasonal}",
        "file (the default) applies its FRED codes; auto also mends unit roots and seasons",
        default="file",
    )
    add("--period N", "rows in a season's cycle, if the dates do not say", type=whole)
    add = adder(parser.add_argument_group("the fit"), type=whole)
    add("--lags D", "lags of each series (default: 1)", dest="n_lags", default=1)
    add("--horizon H", "forecast H rows ahead (default: 1)", default=1)
    add("--window N", "refit on the last N rows (default: all earlier rows)")
    text = "in place of the default fit, the plain Lasso at λ, or at ebic, bic, cv or theory"
    add("--penalty L", text, type=_number_or_word)
    add("--sparsity K", "the most nonzero true coefficients of one response")
    options.add_failure_prob(add)
    options.add_running(parser)
    add = options.add_output(parser)
    add("--strict", "exit with 1 if an assumption is violated")


def _means(parser: argparse.ArgumentParser) -> None:
    _add_data(parser)
    options.add_failure_prob(adder(parser))
    options.add_running(parser)
    options.add_output(parser)


def _add_data(parser: argparse.ArgumentParser) -> Add:
    """Add the input and the choice of rows and series; return how to add to that choice."""
    text = "a table with a row for each time, or - to pipe it"
    parser.add_argument("data", nargs="?", metavar="FILE", help=text)
    adder(parser)("--example NAME", "macro (US data), or var (simulated, with known truth)")
    options.add_reading(parser)
    add = adder(parser.add_argument_group("the sample"))
    add("--columns A,B", "the series to use (default: all)", **_NAMES)
    add("--from DATE", "the first date, or row number", dest="start")
    add("--to DATE", "the last date, or row number", dest="end")
    add("--exclude DATE:DATE", "rows to leave out; may be repeated", **REPEATED)
    return add


def _inspect(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="FILE", help="a table, or - for standard input")
    adder(parser)("--json", "print the description as JSON")
    options.add_reading(parser)


def _mean(parser: argparse.ArgumentParser) -> None:
    dependence, tail = options.add_constants(parser)
    dependence("--gap G", "the spectral gap of a Markov chain")
    dependence("--mixing-time N", "a chain's steps to within 1/4", type=whole)
    tail("--limit M", "every value is within M of the mean")
    tail("--span S", "the largest value less the least")
    add = adder(parser, type=float)
    add("--variance V", "a bound on the variance of one value")
    add("--block-variance V", "a bound on Var(sum of j values)/j, for every j")
    add("--n-coordinates N", "bound the largest of N means", type=whole, default=1)
    add("--deviation X", "also give the chance of an error of X, and the T for X")
    add("--merlevede C1 C2", "constants to assume for that form")
    add = adder(parser.add_argument_group("a Markov chain"))
    add("--irreversible", "do not assume that it is reversible")
    add("--burn-in N", "steps dropped (default: a stationary start)", type=whole)
    add("--start-ratio R", "the most of start law / stationary law", type=float)
    options.add_output(parser)


def _lasso(parser: argparse.ArgumentParser) -> None:
    options.add_constants(parser)
    add = adder(parser, type=whole)
    add("--n-features P", "the number of predictors", required=True)
    add("--n-targets Q", "the number of responses (default: 1)", default=1)
    add("--sparsity K", "the most nonzeros of one response", required=True)
    add("--total-sparsity S", "the nonzero coefficients in all (default: K·Q)")
    add("--lags D", "lags, if the decay is the series'", dest="n_lags", default=0)
    text = "the least eigenvalue of the predictors' covariance"
    add("--min-eigenvalue L", text, type=float, required=True)
    add = adder(parser.add_argument_group("knowledge that tightens the bounds"), type=float)
    add("--max-eigenvalue L", "the largest eigenvalue of the predictors' covariance")
    add("--response-variance V", "a bound on the variance of each response")
    add("--coef-norm N", "a bound on the norm of the true coefficients")
    add("--noise-scale K", "the tail scale of the residuals")
    text = "declares a true VAR with independent innovations, whose covariance has these"
    add("--innovation-eigenvalues LEAST LARGEST", text)
    add("--target-error E", "the error at which a guarantee counts as useful")
    add("--block-exponent E", "ε of Case I (default: that with the least T0)")
    add("--gaussian", "the process is Gaussian")
    text = "what the decay bounds; alpha needs --gaussian"
    add("--mixing-coefficient {beta,alpha}", text, default="beta")
    options.add_output(parser)


def _verify(parser: argparse.ArgumentParser) -> None:
    add = adder(parser)
    add("--bound NAME", f"{_BOUNDS} (default: best)", default="best")
    add("--n-obs T", "a path's length (default: 1000)", type=whole, default=1000)
    add = adder(parser.add_mutually_exclusive_group())
    add("--exact", "use the exact tail of a chain or a Gaussian ARMA")
    text = "in place of one process and T, search finite chains for a simple counterexample"
    add("--falsify", text)
    _add_process(parser)


def _compare(parser: argparse.ArgumentParser) -> None:
    adder(parser)("--bound NAME", f"{_BOUNDS}; may be repeated (default: all)", **REPEATED)
    add = adder(parser, action="extend", nargs="+")
    add("--n-obs T", "lengths (default: 100 1000 10000)", type=whole)
    add("--failure-prob P", "values of δ (default: 0.05)", type=float)
    _add_process(parser)


def _add_process(parser: argparse.ArgumentParser) -> None:
    add = adder(parser)
    add("--process NAME", _PROCESSES, default="ar1")
    add("--parameter X", "the process's next parameter", **REPEATED, type=float)
    add("--side {both,upper,lower}", "the tail claimed", default="both")
    add("--n-paths N", "paths (default: 10000)", type=whole, default=10_000)
    text = "the chance of refuting a true bound (default: 0.01)"
    add("--significance P", text, type=float, default=0.01)
    options.add_running(parser)
    options.add_output(parser)
    parser.set_defaults(strict=True)  # A refuted claim always sets the exit status.


def _render(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="RECORD.json", help="a record saved with --json or -o")
    options.add_output(parser)


def _number_or_word(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text

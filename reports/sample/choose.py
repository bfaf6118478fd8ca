"""From a table as read to the complete, standardised sample that is analysed."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from mixing import judge_stationarity
from mixing.series import InputError, Progress, check_count
from mixing.series.scaling import proportional_groups
from reports.reading import Table
from reports.reading.limits import check_design
from reports.sample.account import row_notes, series_notes, transform_notes
from reports.sample.draft import INCOMPLETE, MORE_ROWS, Draft, check_rows
from reports.sample.recipe import Recipe, raw_series
from reports.sample.result import Sample
from reports.sample.timeline import observed_timeline
from reports.sample.transforms import DIFF, FRED_OPERATIONS, LOG, seasonal_difference
from reports.sample.treatment import Treatment
from reports.wording import listed, position_of

TRANSFORMS = ("file", "auto", "none", "diff", "logdiff", "seasonal")

Names = str | Sequence[str] | None


def choose_sample(
    table: Table,
    *,
    n_lags: int = 1,
    columns: Names = None,
    targets: Names = None,
    exog: Names = None,
    start: object = None,
    end: object = None,
    exclude: str | Sequence[str] = (),
    transform: str = "file",
    period: int | None = None,
    n_jobs: int = 1,
    progress: Progress | None = None,
) -> Sample:
    """Choose rows and series, transform them, and keep the largest complete sample.

    Parameters
    ----------
    table : Table
        From `reports.reading.read`.
    n_lags : int
        The lags that will be taken; they set the rows that are needed.
    columns, targets, exog : str or sequence of str
        The series to use (all by default), those to predict (all but ``exog`` by default), and
        the predictors from the same period. Rows give way to any series that is named. With
        ``targets``, a predictor that alone would withhold the bounds is treated or left out.
    start, end : str
        The first and last date, such as "2020", "2020Q1" or "2020-03", or row number, from 1.
    exclude : sequence of str
        Ranges such as "2020-03:2020-09", with both ends included.
    transform : {"file", "auto", "none", "diff", "logdiff", "seasonal"}
        "file" applies the table's FRED codes. "auto" does too, then treats each series that
        would withhold the bounds. The others replace the codes, for every series.
    period : int
        The number of rows in a season's cycle, which is sought before the dates' own cycles.
        "auto" removes it from every series that shows it.
    n_jobs, progress
        For the stationarity checks; see `mixing.series.seeded_map`.

    Examples
    --------
    >>> from reports.examples import macro
    >>> from reports.reading import read
    >>> choose_sample(read(macro()), start="1970", exclude=["1980:1982"])
    Sample(147 rows of 7 series, 1 gap, 0 left out)
    """
    n_lags = check_count("n_lags", n_lags, minimum=0)
    names, target_names, exog_names = _select(table, n_lags, columns, targets, exog)
    recipe = Recipe(_text(start), _text(end), as_list(exclude))
    observed = observed_timeline(table)
    chosen = recipe.choose_rows(table, observed)
    is_narrowed = len(chosen.rows) < len(observed.rows)
    check_rows(chosen, n_lags, "widen `start=`, `end=` or `exclude=`" if is_narrowed else MORE_ROWS)
    check_design(len(chosen.rows), len(names), n_lags)
    if period is not None:
        period = check_count("period", period, minimum=2)
        chosen = replace(chosen, periods=(period, *chosen.periods))

    essential = {*target_names, *exog_names}
    named = essential if columns is None else set(names)
    draft = Draft(raw_series(table, names, chosen), recipe, chosen, n_lags, named, essential)
    _set_operations(draft, transform, table.codes)
    at_first = recipe.in_words()
    treatment = Treatment(table, transform, period, target_names, exog_names, n_jobs, progress)
    draft, (frame, kept, findings) = treatment.apply(draft)
    exog_names = [name for name in exog_names if name in frame]
    if set(frame) == set(exog_names):
        raise InputError("No series is left to predict; name fewer with `exog=`.")

    recipe = draft.recipe.only(list(frame))
    dropped = {name: draft.dropped.get(name, INCOMPLETE) for name in names if name not in frame}
    proportional = tuple(
        tuple(frame.columns[each]) for each in proportional_groups(frame.to_numpy())
    )
    was_treated = any(words != at_first[name] for name, words in recipe.in_words().items())
    hindsight = "the transforms" * was_treated or "the choice of predictors" * treatment.left_out
    return Sample(
        frame=frame,
        targets=tuple(target_names or (name for name in frame if name not in exog_names)),
        exog=tuple(exog_names),
        dropped=dropped,
        proportional=proportional,
        notes=(
            *transform_notes(transform, at_first, recipe.in_words()),
            *series_notes(dropped, proportional),
            *row_notes(len(table.frame), observed, chosen, kept, frame.index),
        ),
        overall_stationarity=judge_stationarity(frame, findings),
        hindsight=hindsight,
        _recipe=recipe,
        _raw=draft.raw,
        _chosen=chosen,
        _kept=kept,
    )


def _text(moment: object) -> str | None:
    return None if moment is None else str(moment).removesuffix(" 00:00:00")


def as_list(given: Any) -> list[str]:
    if given is None:
        return []
    return [str(given)] if isinstance(given, str | int) else [str(item) for item in given]


def _select(
    table: Table, n_lags: int, columns: Names, targets: Names, exog: Names
) -> tuple[list[str], list[str], list[str]]:
    """Give the series in play, in the table's order, then the targets and the predictors."""
    names = list(table.frame.columns)
    chosen, target_names, exog_names = (
        list(dict.fromkeys(find_columns(as_list(given), names, option)))
        for given, option in [(columns, "`columns=`"), (targets, "`targets=`"), (exog, "`exog=`")]
    )
    if both := set(target_names) & set(exog_names):
        raise InputError(f"{listed(sorted(both))} is in both `targets=` and `exog=`; choose one.")
    if n_lags == 0 and not exog_names:
        raise InputError("With `n_lags=0` there are no predictors; name some with `exog=`.")
    if chosen or (n_lags == 0 and target_names):
        wanted = {*chosen, *target_names, *exog_names}
        names = [name for name in names if name in wanted]
    return names, target_names, exog_names


def find_columns(given: list[str], names: list[str], option: str = "`columns=`") -> list[str]:
    """Match names that a command line has split at commas, although a name may hold some."""
    found = []
    by_parts = {tuple(map(str.strip, name.split(","))): name for name in names if "," in name}
    while given:
        runs = (
            tuple(map(str.strip, given[:length])) for length in range(min(5, len(given)), 1, -1)
        )
        run = next((run for run in runs if run in by_parts), ())
        found.append(by_parts[run] if run else names[position_of(given[0], names, option)])
        given = given[len(run) or 1 :]
    return found


def _fixed_operations(transform: str, period: int | None) -> list[str] | None:
    """Give what is done to every series, or None where the file's codes say."""
    if transform not in TRANSFORMS:
        raise InputError(f"`transform=` is {transform!r}; choose from {listed(TRANSFORMS)}.")
    if transform != "seasonal":
        return {"none": [], "diff": [DIFF], "logdiff": [LOG, DIFF]}.get(transform)
    if period is None:
        raise InputError(
            '`transform="seasonal"` needs the length of a season, which the dates do not give; '
            "set it with `period=`, such as 12 for monthly rows."
        )
    return [seasonal_difference(period)]


def _set_operations(draft: Draft, transform: str, codes: dict[str, int]) -> None:
    fixed = _fixed_operations(transform, draft.timeline.period)
    for name in draft.raw:
        operations = FRED_OPERATIONS.get(codes.get(name, 1)) if fixed is None else fixed
        draft.recipe.operations[name] = list(operations or ())
        if operations is None:
            draft.drop(name, f"its FRED code, {codes[name]}, is not one of 1 to 7")

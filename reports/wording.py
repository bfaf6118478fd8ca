"""Pieces of notes and refusals: counts, names, and options spelled as the command's flags."""

import ast
import difflib
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from mixing.series import InputError, listed, quoted

__all__ = ["as_flags", "counted", "flags", "listed", "position_of", "quoted", "without_remedy"]

_FLAGS = {"n_lags": "--lags", "start": "--from", "end": "--to", "targets": "--target"}
_FLAGS |= {"n_jobs": "--jobs", "rng": "--seed"}
_NAME_LISTS = {"columns", "target", "targets", "exog"}
_PAIRS = {"merlevede", "innovation_eigenvalues"}
_KEYWORD = re.compile(r"`([a-z_]+)=([^`]*)`")


def counted(count: int, noun: str) -> str:
    """Give a count with its noun: '1 row', '2 rows', '2 series'."""
    return f"{count:,} {noun}{'' if count == 1 or noun.endswith('s') else 's'}"


def without_remedy(reason: str) -> str:
    """Drop the clause that advises an option, for a reader who does not run the program.

    >>> without_remedy("There is no bound; give `sparsity=`. It is never guessed.")
    'There is no bound. It is never guessed.'
    """
    return re.sub(r";[^;`]*(`[^`]*`|--[a-z])[^.;]*", "", reason)


def position_of(name: str, names: Sequence[str], option: str) -> int:
    """Find what an option names, in any letter case, or refuse with the nearest choices."""
    wanted = str(name).strip()
    if wanted in names:
        return names.index(wanted)
    alike = [i for i, other in enumerate(names) if other.casefold() == wanted.casefold()]
    if len(alike) == 1:
        return alike[0]
    nearest = difflib.get_close_matches(wanted, names)
    choices = listed([*nearest, *(other for other in names if other and other not in nearest)])
    raise InputError(f"{option} names {quoted(wanted)}, which is not there; choose from {choices}.")


def flags(keywords: Mapping[str, Any]) -> Iterator[str]:
    """Yield the words of a command line that stand for these keywords.

    >>> list(flags({"n_lags": 4, "missing": ["-200"], "period": None}))
    ['--lags', '4', '--missing', '-200']
    """
    for name, value in keywords.items():
        flag = _FLAGS.get(name, "--" + name.replace("_", "-"))
        values = list(value) if isinstance(value, list | tuple) else [value]
        if name == "day_first" and value is False:
            yield "--month-first"
        elif value is True:
            yield flag
        elif name in _PAIRS and value:
            yield from [flag, *map(str, values)]
        elif value is not None and value is not False:
            for word in [",".join(map(str, values))] if name in _NAME_LISTS and values else values:
                looks_like_flag = re.fullmatch(r"-(?!\d*\.?\d+$).*", str(word))
                yield from [f"{flag}={word}"] if looks_like_flag else [flag, str(word)]


def as_flags(text: str) -> str:
    """Spell each keyword that a message gives between backticks as the command's flag.

    >>> as_flags('Give `time_column="my date"`, `day_first=False` or `sheet=`.')
    "Give --time-column 'my date', --month-first or --sheet."
    """

    def flag(match: re.Match[str]) -> str:
        try:
            return shlex.join(flags({match[1]: ast.literal_eval(match[2])}))
        except (ValueError, SyntaxError):  # No value, or a placeholder such as N.
            return f"{next(flags({match[1]: True}))} {match[2]}".strip()

    return _KEYWORD.sub(flag, text)

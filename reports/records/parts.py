"""What the parts of every record are made of, and how a result is copied into one."""

import functools
import math
import platform
import shlex
from collections.abc import Collection, Mapping
from importlib import metadata
from typing import Annotated, Any, Literal, Self, TypeAlias

import msgspec
import numpy as np
from msgspec import Meta, inspect

from mixing.series import Basis, Verdict
from reports.wording import flags

SCHEMA_VERSION = 2

Bound: TypeAlias = float | None
"""None where no bound applies; a reason stands beside it."""
Size: TypeAlias = int | float | None
"""A number of rows, or None where none is enough."""
Interval: TypeAlias = Annotated[list[float | None], Meta(min_length=2, max_length=2)] | None
"""An open end is None."""

_LIBRARIES = ("mixbound", "numpy", "scipy", "pandas", "statsmodels", "numba")
_NUMBERS: dict[type, type] = {inspect.FloatType: float, inspect.IntType: int}


class Part(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    # A field that version 1 lacks has the default None, which a migrated record takes.

    @classmethod
    def of(cls, *results: Any, **given: Any) -> Self:
        """Copy each field that is not ``given`` from the first result that has such an attribute.

        Nested parts are copied in the same way. An infinite number becomes None.
        """
        values = {
            name: _copy(given.pop(name) if name in given else _attribute(results, name), kind)
            for name, kind in _field_types(cls).items()
            if name in given or results
        }
        return cls(**values, **given)

    @classmethod
    def each(cls, names: Collection[str], result: Any, **given: Any) -> list[Self]:
        """Return a part for each name, from attributes of ``result`` that run over the names."""
        missing = _field_types(cls).keys() - {"name", *given}
        columns = given | {field: getattr(result, field) for field in missing}
        entries = {
            field: [column[name] for name in names] if isinstance(column, Mapping) else list(column)
            for field, column in columns.items()
        }
        return [
            cls.of(name=name, **{field: column[row] for field, column in entries.items()})
            for row, name in enumerate(names)
        ]


class Finding(Part, frozen=True, kw_only=True):
    verdict: Verdict
    reason: str
    basis: Basis


class Errors(Part, frozen=True, kw_only=True):
    """frobenius is on the scale of the coefficients; prediction is a squared quantity."""

    frobenius: Bound
    prediction: Bound


class BaseRecord(Part, frozen=True, kw_only=True, tag_field="kind"):
    schema_version: Literal[2]
    command: str
    options: dict[str, Any]
    versions: dict[str, str]

    @classmethod
    def made_by(cls, words: list[str], options: Mapping[str, Any], **parts: Any) -> Self:
        """Return a whole record, which ``mixbound`` with ``words`` and ``options`` makes again."""
        options = _plain(options)
        versions = {name: metadata.version(name) for name in _LIBRARIES}
        return cls.of(
            schema_version=SCHEMA_VERSION,
            command=shlex.join(["mixbound", *words, *flags(options)]),
            options=options,
            versions={"python": platform.python_version(), **versions},
            **parts,
        )

    @property
    def settings(self) -> Any:
        """The options that the pages read, typed."""
        return None

    @property
    def is_violated(self) -> bool:
        return False

    def __post_init__(self) -> None:
        _ = self.settings  # Refuses a record that lacks one.


@functools.cache
def _field_types(part: type[Part]) -> dict[str, inspect.Type]:
    described = inspect.type_info(part)
    assert isinstance(described, inspect.StructType)
    return {field.name: field.type for field in described.fields}


def _attribute(results: tuple[Any, ...], name: str) -> Any:
    return getattr(next((one for one in results[:-1] if hasattr(one, name)), results[-1]), name)


def _copy(value: Any, kind: inspect.Type) -> Any:
    match kind:
        case inspect.UnionType(types=kinds):
            if value is None or (isinstance(value, float) and not math.isfinite(value)):
                return None
            return _plain(value) if len(kinds) > 2 else _copy(value, kinds[0])
        case inspect.StructType(cls=part):
            assert issubclass(part, Part)
            return value if isinstance(value, part) else part.of(value)
        case inspect.ListType(item_type=inspect.StrType()):
            return list(map(str, value))
        case inspect.ListType(item_type=item):
            if isinstance(value, np.ndarray) and value.dtype.kind in "bif":
                numbers = value.astype(_NUMBERS.get(type(item), value.dtype))
                return np.ma.masked_invalid(numbers).tolist()  # None where it is masked.
            return [_copy(each, item) for each in value]
        case inspect.DictType(value_type=item):
            return {str(key): _copy(each, item) for key, each in value.items()}
        case inspect.FloatType():
            return float(value)
        case inspect.IntType():
            return int(value)
        case inspect.EnumType(cls=enum):
            return enum(value)
    return _plain(value)


def _plain(value: Any) -> Any:
    """Convert to JSON's types where no declared type says which."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value if value is None or isinstance(value, int) else str(value)

import json
from importlib import resources
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from jsonschema import Draft202012Validator, validate

import reports
from reports.records.loading import schema
from reports.records.parts import SCHEMA_VERSION, Errors

# Saved by the release that fixed each version of the record. Never regenerate them.
RELEASED = sorted((Path(__file__).parent / "records").glob("v*.json"))


def assert_whole(saved, opened):
    """Every saved value is there, and every new key is null."""
    if isinstance(saved, dict):
        assert [key for key in opened if key not in saved and opened[key] is not None] == []
        for key, value in saved.items():
            assert_whole(value, opened[key])
    elif isinstance(saved, list):
        for pair in zip(saved, opened, strict=True):
            assert_whole(*pair)
    else:
        assert opened == saved


def test_a_part_takes_each_field_from_the_first_result_that_has_it():
    first, second = SimpleNamespace(frobenius=1), SimpleNamespace(frobenius=2, prediction=3)
    assert Errors.of(first, second) == Errors(frobenius=1.0, prediction=3.0)
    assert Errors.of(first, second, frobenius=float("inf")).frobenius is None
    with pytest.raises(AttributeError, match="prediction"):
        Errors.of(first, first)


def test_parts_by_name_take_a_new_field_from_the_result_alone():
    class Extended(Errors, frozen=True, kw_only=True):
        name: str
        added: int

    result = SimpleNamespace(frobenius=[1, np.inf], prediction=np.ones(2), added={"a": 3, "b": 4})
    assert Extended.each("ab", result) == [
        Extended(name="a", frobenius=1.0, prediction=1.0, added=3),
        Extended(name="b", frobenius=None, prediction=1.0, added=4),
    ]


def test_the_shipped_schema_is_the_declared_one():
    shipped = json.loads(resources.files("reports.records").joinpath("schema.json").read_bytes())
    assert shipped == schema(), "Run: python -m reports.records"
    Draft202012Validator.check_schema(shipped)


def test_every_kind_has_a_released_record_of_the_current_version():
    records = [json.loads(path.read_bytes()) for path in RELEASED]
    kinds = {record["kind"] for record in records if record["schema_version"] == SCHEMA_VERSION}
    assert kinds == set(schema()["discriminator"]["mapping"])


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: path.stem)
def test_a_released_record_opens_whole(path, tmp_path):
    report, saved = reports.load(path), json.loads(path.read_bytes())
    assert_whole(saved | {"schema_version": SCHEMA_VERSION}, report.to_dict())
    validate(report.to_dict(), schema())
    assert repr(report).startswith("mixbound ")
    assert report.tables()
    assert report.save(tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")


def test_a_saved_record_gives_the_same_page(macro, tmp_path):
    assert reports.load(macro.save(tmp_path / "record.json")).to_html() == macro.to_html()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda record: record.update(schema_version=SCHEMA_VERSION + 1), "upgrade mixbound"),
        (lambda record: record.pop("schema_version"), "not a record"),
        (lambda record: record["lasso"].pop("fit_size"), r"damaged at \$.lasso"),
        (lambda record: record["options"].pop("failure_prob"), "damaged.*failure_prob"),
        (lambda record: record["lasso"].update(penalty=float("nan")), "not JSON"),
    ],
)
def test_a_newer_or_damaged_record_is_refused(macro, tmp_path, change, message):
    record = macro.to_dict()
    change(record)
    (tmp_path / "record.json").write_text(json.dumps(record))
    with pytest.raises(ValueError, match=message):
        reports.load(tmp_path / "record.json")

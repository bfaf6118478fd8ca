"""Word a record as a document. Nothing here computes a statistic or knows a file format."""

from collections.abc import Callable
from typing import Any

from reports import records
from reports.document import Document
from reports.pages.calculator import guarantee_document, mean_document
from reports.pages.check import check_document
from reports.pages.means import means_document
from reports.pages.testing import comparison_document, verification_document

_DOCUMENTS: dict[type, Callable[[Any], Document]] = {
    records.CheckRecord: check_document,
    records.MeansRecord: means_document,
    records.MeanRecord: mean_document,
    records.GuaranteeRecord: guarantee_document,
    records.VerificationRecord: verification_document,
    records.ComparisonRecord: comparison_document,
}


def build_document(record: records.Record) -> Document:
    return _DOCUMENTS[type(record)](record)

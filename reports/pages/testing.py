"""The reports of ``mixbound verify`` and ``mixbound compare``."""

from functools import partial

from mixing.series import Verdict
from reports import figures
from reports.document import Block, Document, Figure, Gallery, Grid, Paragraph
from reports.pages import cells
from reports.pages.methods import short_document
from reports.pages.tables import Rows, by_rows
from reports.records.testing import ComparisonPart, ComparisonRecord, VerificationRecord
from reports.wording import listed


def verification_document(record: VerificationRecord) -> Document:
    found, title = record.verification, f"mixbound verify: {record.settings.bound}"
    if found is None:
        words = "No counterexample was found, which does not prove the bound."
        return short_document(
            title, "A search over finite chains", [Paragraph(words, lead=True)], [], record
        )
    slack, resolution = cells.lower_if_known(found.slack), cells.upper(found.resolution)
    row = (found.verdict, found.worst_threshold, slack, resolution, found.basis)
    header = ["Verdict", "Worst threshold", "Slack", "Resolved down to", "Basis"]
    caption = "The slack is the claim's radius over the truth's; below 1, the claim is false."
    table = by_rows("verdict", caption, header, [row])
    answer: list[Block] = [Paragraph(found.reason, lead=True), table, *map(Paragraph, record.notes)]
    draw = partial(figures.plot_verification, record)
    detail = Gallery([Figure("truth", "A true claim stays above the tail everywhere.", draw)])
    truth = _truth(found.n_paths)
    return short_document(
        title, f"{record.process}; T = {found.n_obs:,}; {truth}", answer, [detail], record
    )


def comparison_document(record: ComparisonRecord) -> Document:
    found = record.comparison
    refuted = [bound.name for bound in found.bounds if bound.verdict is Verdict.VIOLATED]
    headline = f"The truth refutes {listed(refuted)}." if refuted else "No bound is refuted."
    answer: list[Block] = [Paragraph(headline, lead=True), _slack(found)]
    answer += [Paragraph(f"{bound.name}: {bound.reason}") for bound in found.bounds if bound.reason]
    caption = "Each bound's radius for the mean, over the true radius."
    figure = Figure("comparison", caption, partial(figures.plot_comparison, record), (7.0, 3.8))
    levels = ", ".join(f"{level:g}" for level in dict.fromkeys(found.failure_prob))
    sizes = ", ".join(map(str, dict.fromkeys(found.n_obs)))
    subtitle = f"{record.process}; T = {sizes}; δ = {levels}; {_truth(found.n_paths)}"
    return short_document(
        "mixbound compare", subtitle, answer, [Gallery([figure]), _radii(found)], record
    )


def _slack(found: ComparisonPart) -> Grid:
    rows: Rows = [
        (bound.name, bound.verdict, *map(cells.ratio, bound.slack)) for bound in found.bounds
    ]
    caption = "The slack: each bound's radius over the true radius. Below 1, the bound is false."
    return by_rows("comparison", caption, ["Bound", "Verdict", *_places(found)], rows)


def _radii(found: ComparisonPart) -> Grid:
    rows: Rows = [["the truth", *found.truth]]
    rows += [[bound.name, *map(cells.upper, bound.radii)] for bound in found.bounds]
    return by_rows("radii", "The radius of the mean.", ["Bound", *_places(found)], rows)


def _places(found: ComparisonPart) -> list[str]:
    columns = ([f"T = {n:,}" for n in found.n_obs], [f"δ = {p:g}" for p in found.failure_prob])
    varying = [column for column in columns if len(set(column)) > 1] or columns
    return [", ".join(words) for words in zip(*varying, strict=True)]


def _truth(n_paths: int | None) -> str:
    return "exact tail" if n_paths is None else f"{n_paths:,} paths"

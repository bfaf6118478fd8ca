"""The report on a data set, section by section."""

from reports.document import Bullets, Document, Folded, Paragraph, Section
from reports.pages.answer import answer_blocks
from reports.pages.assumptions import assumptions_section
from reports.pages.fit import fit_section
from reports.pages.forecast import forecast_section
from reports.pages.links import links_section
from reports.pages.methods import fit_name, methods_section
from reports.pages.tables import by_rows
from reports.records.check import CheckRecord
from reports.wording import counted, listed


def check_document(record: CheckRecord) -> Document:
    data = record.data
    subtitle = (
        f"{counted(data.n_obs, 'row')} × {counted(data.n_series, 'series')}, {data.first} to "
        f"{data.last}; {counted(int(record.settings.n_lags), 'lag')}; {fit_name(record.lasso)}"
    )
    if len(data.targets) < data.n_series:
        subtitle = f"Predicting {listed(data.targets, 3)} from {subtitle}"
    questions = (forecast_section, fit_section, links_section, assumptions_section)
    return Document(
        f"mixbound check: {data.source}",
        subtitle,
        answer_blocks(record),
        lambda: [section(record) for section in (*questions, _data_section, methods_section)],
    )


def _data_section(record: CheckRecord) -> Section:
    data = record.data
    words = (
        f"{counted(data.n_rows_read, 'row')} of {counted(data.n_series_read, 'series')} were read, "
        f"and {counted(data.n_obs, 'row')} of {counted(data.n_series, 'series')} were kept, from "
        f"{data.first} to {data.last}."
    )
    changes = {name: f"left out because {reason}" for name, reason in data.dropped.items()}
    changes |= {one.name: one.transform for one in record.series if one.transform != "none"}
    caption = "Each series that was left out or transformed."
    table = by_rows("changes", caption, ["Series", "What was done"], changes.items(), sortable=True)
    folded = Folded(f"Changes to {counted(len(changes), 'series')}", [table])
    return Section(
        "How the data were read", [Paragraph(words), Bullets("What was done", data.notes), folded]
    )

"""What an export says of the suggestions that came from examples."""

from dataclasses import asdict
from typing import Any

from medclust_gui.formats.table.export import Sheet
from medclust_gui.workflows.study import Study


def taught_sheets(study: Study) -> list[Sheet]:
    taught = study.state.run.taught if study.state.run else None
    if taught is None:
        return []
    sheets = [Sheet.from_rows("suggestions", ["cluster", "name", "name_is", "fit"], _rows(study))]
    if study.state.scheme and any(example.moments for example in study.state.scheme.examples):
        events = [(event.name, event.start, event.end) for event in taught.events]
        sheets.append(Sheet.from_rows("proposed", ["name", "start_s", "end_s"], events))
    return sheets


def taught_summary(study: Study) -> dict[str, Any]:
    taught = study.state.run.taught if study.state.run else None
    if taught is None:
        return {}
    clusters = [dict(zip(("cluster", "name", "name_is", "fit"), row, strict=True)) for row in _rows(study)]
    events = [asdict(event) for event in taught.events]
    return {"taught": {"n_examples": taught.n_examples, "clusters": clusters, "proposed_events": events}}


def _rows(study: Study) -> list[tuple[int, str, str, float | None]]:
    """What resembles no example comes first."""
    rows: list[tuple[int, str, str, float | None]] = []
    for number, each in sorted(enumerate(study.partition.clusters, 1), key=lambda entry: not entry[1].unlike_examples):
        if each.unlike_examples:
            rows.append((number, each.name, "unlike the examples", None))
        else:
            source = "suggested" if each.fit is None else "suggested by the examples"
            rows.append((number, each.name, "confirmed" if each.confirmed else source, each.fit))
    return rows

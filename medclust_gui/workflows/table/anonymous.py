"""A study with every value that might name a person replaced, wherever its analyses have copied that value."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any

from medclust_gui.cohort.choices import named_columns, values_by_column
from medclust_gui.cohort.stand_ins import StandIns
from medclust_gui.cohort.table import ANALYSED, Column, Role
from medclust_gui.jobs.settings import setting
from medclust_gui.jobs.wording import counted
from medclust_gui.workflows.export_settings import ExportSettings
from medclust_gui.workflows.study import Study
from medclust_gui.workflows.table.derived import chosen_of, subgroups_of
from medclust_gui.workflows.table.edits import current_analyses
from medclust_gui.workflows.table.private_text import private_headings, private_texts

# MedClust's own words, which a surgeon named Fisher must not change. Every other text is searched.
_OWN_WORDS = {
    "Test": {"name"},
    "Comparison": {"effect_name"},
    "Model": {"classifier"},
    "Trial": {"treatment", "method"},
    "Signature": {"reviewer", "time", "software"},
    "RiskAnalysis": {"validation"},
    "TreeAnalysis": {"validation"},
}


@dataclass(frozen=True)
class TableExport(ExportSettings):
    show_words: tuple[str, ...] = setting(
        (),
        "Columns that name nobody",
        "An anonymous export codes every value that it does not know to be harmless, except in these columns.",
        metavar="A,B",
    )


def anonymised(study: Study, show_words: Sequence[str] = ()) -> Study:
    table, settings = chosen_of(study).table, study.state.settings
    vouched = named_columns(show_words, table)
    headings = private_headings(table, vouched)
    stand_ins = StandIns(private_texts(study, vouched), table.names, headings)
    if not stand_ins.count:
        return study
    roles = {column.name: column.role for column in table.with_role(*ANALYSED)}
    settled = values_by_column(settings.missing, table)

    def hidden_column(column: Column) -> Column:
        if column.name in roles:  # no other column's cells are exported
            column = stand_ins.column(column, roles[column.name] is Role.MEASURED, settled.get(column.name, ()))
        return replace(column, name=headings[column.name]) if column.name in headings else column

    rewrite = _Rewriter(stand_ins.text, hidden_column)
    source, state = rewrite(study.source), rewrite(study.state)
    note = f"{counted(stand_ins.count, 'text')} that might name a person replaced by “value 1” and so on."
    hidden = Study(study.kind, replace(source, table=source.table.noting(note)), study.origin, state)
    tree = current_analyses(study).get("tree")
    if tree is not None and tree.explains_clusters:  # it knows its clusters by their names, which may have changed
        tree = replace(state.edits.tree, clusters=subgroups_of(hidden).digest)
        hidden = hidden.at(replace(state, edits=replace(state.edits, tree=tree)))
    return hidden


class _Rewriter:
    """Reaches all text within a stored object. What is shared stays shared."""

    def __init__(self, text: Callable[[str], str], column: Callable[[Column], Column]) -> None:
        self._text, self._column, self._seen = text, column, dict[int, Any]()

    def __call__(self, part: Any) -> Any:
        if type(part) is str:
            return self._text(part)
        if type(part) in (tuple, list):
            return type(part)(map(self, part))
        if type(part) is dict:
            return {self._key(key): self(each) for key, each in part.items()}
        if not is_dataclass(part) or isinstance(part, type):
            return part
        if id(part) not in self._seen:
            self._seen[id(part)] = self._column(part) if isinstance(part, Column) else self._record(part)
        return self._seen[id(part)]

    def _key(self, key: Any) -> Any:
        return key if key in ("experiment", "risk", "tree", "scoring") else self(key)

    def _record(self, record: Any) -> Any:
        own = _OWN_WORDS.get(type(record).__name__, ())
        # A setting with fixed choices, such as the denoiser "none", holds no word of the table's.
        free = (each.name for each in fields(record) if not getattr(each.metadata.get("spec"), "choices", None))
        return replace(record, **{name: self(getattr(record, name)) for name in free if name not in own})

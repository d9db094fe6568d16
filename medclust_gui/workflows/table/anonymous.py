"""A study with every value that might name a person replaced, wherever its analyses have copied that value."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any

from medclust_gui.cohort.choices import named_columns, values_by_column
from medclust_gui.cohort.stand_ins import StandIns
from medclust_gui.cohort.table import ANALYSED, Column, Role
from medclust_gui.jobs.settings import setting
from medclust_gui.jobs.wording import some_of
from medclust_gui.workflows.export_settings import ExportSettings
from medclust_gui.workflows.study import Study
from medclust_gui.workflows.table.derived import chosen_of, subgroups_of
from medclust_gui.workflows.table.edits import current_analyses
from medclust_gui.workflows.table.long_numbers import LongNumbers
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
    long_numbers = LongNumbers(study, vouched)
    if not stand_ins.count and not long_numbers.names:
        return study
    roles = {column.name: column.role for column in table.with_role(*ANALYSED)}
    settled, coded = values_by_column(settings.missing, table), dict[str, None]()

    def hidden_column(column: Any) -> Any:
        if not isinstance(column, Column):
            return column
        hidden, name = column, headings.get(column.name, column.name)
        if column.name in roles:  # no other column's cells are exported
            hidden = stand_ins.column(column, roles[column.name] is Role.MEASURED, settled.get(column.name, ()))
        if hidden is not column and column.role is not Role.DATE:  # as a target, it shows as "has a date"
            coded[name] = None
        return hidden if name == column.name else replace(hidden, name=name)

    state = _Rewriter(long_numbers.text, long_numbers.record)(study.state) if long_numbers.names else study.state
    rewrite = _Rewriter(stand_ins.text, hidden_column)
    source, state = rewrite(study.source), rewrite(state)
    notes = []
    if stand_ins.count:
        where = f", as in {some_of(coded, 12)}" if coded else ""
        notes.append(f"“value 1” and so on stand for words that might name a person{where}.")
    if rounded := [headings.get(name, name) for name in long_numbers.names]:
        notes.append(f"Rounded to two digits, as they might be case or telephone numbers: {some_of(rounded, 12)}.")
    hidden = Study(study.kind, replace(source, table=source.table.noting(*notes)), study.origin, state)
    tree = current_analyses(study).get("tree")
    if tree is not None and tree.explains_clusters:  # it knows its clusters by their names, which may have changed
        tree = replace(state.edits.tree, clusters=subgroups_of(hidden).digest)
        hidden = hidden.at(replace(state, edits=replace(state.edits, tree=tree)))
    return hidden


class _Rewriter:
    """Reaches all text and records within a stored object, but does not enter a column. What is shared stays shared."""

    def __init__(self, text: Callable[[str], str], record: Callable[[Any], Any]) -> None:
        self._text, self._record, self._seen = text, record, dict[int, Any]()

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
            self._seen[id(part)] = self._record(part if isinstance(part, Column) else self._fields(part))
        return self._seen[id(part)]

    def _key(self, key: Any) -> Any:
        return key if key in ("experiment", "risk", "tree", "scoring") else self(key)

    def _fields(self, record: Any) -> Any:
        own = _OWN_WORDS.get(type(record).__name__, ())
        # A setting with fixed choices, such as the denoiser "none", holds no word of the table's.
        free = (each.name for each in fields(record) if not getattr(each.metadata.get("spec"), "choices", None))
        return replace(record, **{name: self(getattr(record, name)) for name in free if name not in own})

"""Gathers the texts of a study that might name a person: its cells, and whatever quotes or renames them."""

import re
from collections.abc import Iterator, Sequence
from math import isnan

from medclust_gui.cohort import headings
from medclust_gui.cohort.cells import parse_number
from medclust_gui.cohort.choices import split_list, split_rule
from medclust_gui.cohort.form_fields import key_in
from medclust_gui.cohort.privacy import private_values, private_values_of, words_of
from medclust_gui.cohort.settings import EVERY_LIKELY_CODE, EVERY_WORD
from medclust_gui.cohort.table import ANALYSED, Role, Table, level_key
from medclust_gui.cohort.vocabulary import is_clinical
from medclust_gui.workflows.study import Study
from medclust_gui.workflows.table.derived import chosen_of
from medclust_gui.workflows.table.labelling import labels_of

_TITLED = re.compile(r"(?<![^\W_])(Dra?|Prof|Mrs?|Ms|Mme|Frau|Herr|Sra?)(\. ?|[ _])[^\W\d_][^\W\d_A-Z]")
_LETTERS = re.compile(r"[^\W\d_]{2,}")


def private_headings(table: Table, vouched: Sequence[str]) -> dict[str, str]:
    """A stand-in for such as "Seen by Dr Ng", "By (1=Ng, 2=Roy)", or "surgeon_Ng" over a column of yes and no."""
    found = {}
    for number, column in enumerate(table.columns, 1):
        words = headings.name_in_words(column.name).split()
        ticked = len(words) > 1 and headings.mentions(headings.STAFF, column.name) and column.n_levels <= 2
        named = ticked and not all(is_clinical(word) or headings.STAFF.search(word) for word in words)
        if named or _TITLED.search(column.name) or private_values([*key_in(column.name)[1].values()]):
            found[column.name] = f"column {number}"
    return {name: stand_in for name, stand_in in found.items() if name not in vouched}


def private_texts(study: Study, vouched: Sequence[str]) -> list[str]:
    """In every spelling that the study holds. The values of the `vouched` columns are not among them."""
    table, labels = chosen_of(study).table, labels_of(study)
    private, values = [], set[str]()
    for column in table.with_role(*ANALYSED):
        levels = () if column.role is Role.MEASURED else column.levels
        relabelled = [label for level in levels if (label := labels.value(column.name, level)) != level]
        values.update(map(level_key, [*levels, *relabelled]))
        if column.name not in vouched:
            private += [*private_values_of(column), *private_values(relabelled)]
    if scoring := study.state.edits.scoring:
        model = scoring.model
        lists = [
            (model.target, model.classes),
            *zip(model.columns * 2, model.levels + model.missing_codes, strict=True),
        ]
        private += [text for name, texts in lists if name not in vouched for text in private_values(texts)]
    hidden = {*map(level_key, private)}
    sheet = [study.source.understood.sheet] if len(study.source.sheets) > 1 else []  # a note names it
    for text in (*_in_rules(study), *_in_names(_names(study), values), *sheet):
        if level_key(text) in hidden or (level_key(text) not in values and private_values([text])):
            private.append(text)
    typed = [*_names(study), *study.state.edits.labels, *study.state.settings.group]
    return private + _borrowed_words(typed, table, private)


def _in_rules(study: Study) -> Iterator[str]:
    """The values as the user typed them, of ignored columns too."""
    table, settings, risk = chosen_of(study).table, study.state.settings, study.state.edits.risk
    yield from split_list([*settings.exclude, *(rule.rpartition("=")[2] for rule in settings.group)], ())
    yield from (text for text in split_list(settings.event, ()) if not text.startswith(("<", ">")))
    for rule in (*settings.where, *settings.missing, *settings.real, *(risk.settings.reference if risk else ())):
        if rule != EVERY_LIKELY_CODE:
            column, operator, right = split_rule(rule, table)
            measures = column.role is Role.MEASURED or (operator[0] in "<>" and column.role is not Role.DATE)
            for text in split_list([right], column.texts):
                if text != EVERY_WORD and (not measures or isnan(parse_number(text))):
                    yield text


def _names(study: Study) -> list[str]:
    run, names = study.state.run, [group.name for group in study.state.groups]
    if run is not None:
        names += [*run.suggested, *(cluster.name for cluster in study.partition.clusters)]
    return names


def _in_names(names: Sequence[str], values: set[str]) -> Iterator[str]:
    """What follows "surgeon = " in a cluster's name and is no value here: it was cut short, or taught elsewhere."""
    for name in names:
        for sign in re.finditer(" = ", name):
            pieces = name[sign.end() :].split(", ")
            if values.isdisjoint(level_key(", ".join(pieces[:count])) for count in range(1, len(pieces) + 1)):
                yield ", ".join(pieces)
                break


def _borrowed_words(typed: Sequence[str], table: Table, private: Sequence[str]) -> list[str]:
    """The words of the user's own names and labels that come from a hidden cell, as in "Ng's patients"."""
    own = {word for name in table.names for word in words_of(name)}
    words = {word: level_key(word).casefold() for text in typed for word in _LETTERS.findall(text)}
    words = {word: key for word, key in words.items() if key not in own and not is_clinical(key)}
    if not words:
        return []
    cells = [*private, *(word for column in table.with_role(Role.IDENTIFIER, Role.IGNORED) for word in column.words)]
    in_cells = set(words_of(" ".join(cells)))
    return [word for word, key in words.items() if key in in_cells]

"""A study with every word that might name a person replaced, wherever its analyses have copied that word."""

from collections.abc import Callable
from dataclasses import fields, is_dataclass, replace
from typing import Any

from medclust_gui.cohort.privacy import private_words, replacer
from medclust_gui.cohort.tree.analysis import clustering_digest
from medclust_gui.jobs.wording import counted
from medclust_gui.review.naming import MAX_NAME_LENGTH
from medclust_gui.workflows.study import Study
from medclust_gui.workflows.table.derived import chosen_of, subgroups_of
from medclust_gui.workflows.table.edits import current_analyses


def anonymised(study: Study) -> Study:
    chosen = chosen_of(study)
    stand_ins = private_words(chosen.table, chosen.patients)
    if not stand_ins:
        return study
    hide, seen = replacer(stand_ins | _cut_names(study), kept=chosen.table.names), dict[int, Any]()
    source, state = (_rewritten(part, hide, seen) for part in (study.source, study.state))
    note = f"{counted(len(set(stand_ins.values())), 'value')} that might name a person replaced by “value 1” and so on."
    source = replace(source, table=source.table.noting(note))
    if signature := study.state.signature:
        state = replace(state, signature=replace(state.signature, reviewer=signature.reviewer))
    hidden = Study(study.kind, source, study.origin, state)
    tree = current_analyses(study).get("tree")
    if tree is not None and tree.explains_clusters:  # it knows its clusters by their names, which may have changed
        subgroups = subgroups_of(hidden)
        tree = replace(state.edits.tree, clusters=clustering_digest(subgroups.labels, subgroups.titles))
        hidden = hidden.at(replace(state, edits=replace(state.edits, tree=tree)))
    return hidden


def _cut_names(study: Study) -> dict[str, str]:
    """A suggested name that was cut short may end in part of a word, which no stand-in would match."""
    suggested = study.state.run.suggested if study.state.run else ()
    return {name: f"Subgroup {n}" for n, name in enumerate(suggested, 1) if len(name) >= MAX_NAME_LENGTH - 1}


def _rewritten(part: Any, hide: Callable[[str], str], seen: dict[int, Any]) -> Any:
    """With `hide` applied to all text within. What is shared stays shared."""
    if type(part) is str:
        return hide(part)
    if type(part) in (tuple, list):
        return type(part)(_rewritten(each, hide, seen) for each in part)
    if type(part) is dict:
        return {key: _rewritten(each, hide, seen) for key, each in part.items()}
    if not is_dataclass(part) or isinstance(part, type):
        return part
    if id(part) not in seen:
        # A setting with fixed choices, such as the denoiser "none", holds no word of the table's.
        free = (each.name for each in fields(part) if not getattr(each.metadata.get("spec"), "choices", None))
        seen[id(part)] = replace(part, **{name: _rewritten(getattr(part, name), hide, seen) for name in free})
    return seen[id(part)]

"""The analyses kept with a table beside its clustering, and the choices of rows and columns that each rests on."""

from dataclasses import dataclass, field
from importlib import import_module
from types import ModuleType
from typing import Any

from medclust_gui.cohort.experiment import Experiment
from medclust_gui.cohort.settings import TableSettings
from medclust_gui.workflows.study import Study


@dataclass(frozen=True, eq=False)
class TableEdits:
    experiment: Experiment | None = None
    basis: dict[str, TableSettings] = field(default_factory=dict)  # by the name of the field, oldest first


def with_analysis(study: Study, name: str, analysis: Any, basis: TableSettings) -> Study:
    """Keep an analysis in the field `name`. `basis` holds the settings that it was run with."""
    others = {other: settings for other, settings in study.state.edits.basis.items() if other != name}
    return study.edited(**{name: analysis}, basis=others | {name: basis.choices})


def current_analyses(study: Study) -> dict[str, Any]:
    """Those that rest on the present choices, oldest first. The others are neither shown nor exported."""
    edits, choices = study.state.edits, study.state.settings.choices
    return {name: getattr(edits, name) for name, basis in edits.basis.items() if basis == choices}


def results_module(name: str) -> ModuleType:
    """Offers `headline`, `details`, `summary`, `sheets` and `texts`, each a function of the analysis."""
    return import_module(f"medclust_gui.workflows.table.{name}_results")

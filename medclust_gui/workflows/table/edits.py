"""The analyses kept with a table beside its clustering, and the choices of rows and columns that each rests on."""

from dataclasses import dataclass, field
from typing import Any

from medclust_gui.cohort.experiment import Experiment
from medclust_gui.cohort.risk.findings import RiskAnalysis
from medclust_gui.cohort.settings import TableSettings
from medclust_gui.cohort.tree.analysis import TreeAnalysis
from medclust_gui.cohort.tree.scoring import Scoring
from medclust_gui.workflows.study import Study
from medclust_gui.workflows.table.derived import subgroups_of


@dataclass(frozen=True, eq=False)
class TableEdits:
    experiment: Experiment | None = None
    risk: RiskAnalysis | None = None
    tree: TreeAnalysis | None = None
    scoring: Scoring | None = None
    basis: dict[str, TableSettings] = field(default_factory=dict)  # by the name of the field, oldest first
    labels: tuple[str, ...] = ()  # the rules of `cohort.labels.Labels`

    def __post_init__(self) -> None:
        if unknown := self.basis.keys() - {"experiment", "risk", "tree", "scoring"}:
            raise ValueError(f"there is no analysis named {min(unknown)!r}")


def with_analysis(study: Study, name: str, analysis: Any, basis: TableSettings) -> Study:
    """Keep an analysis in the field `name`. `basis` holds the settings that it was run with."""
    others = {other: settings for other, settings in study.state.edits.basis.items() if other != name}
    return study.edited(**{name: analysis}, basis=others | {name: basis.choices})


def current_analyses(study: Study) -> dict[str, Any]:
    """Those that rest on the present choices, oldest first. The others are neither shown nor exported."""
    edits, choices = study.state.edits, study.state.settings.choices
    found = {name: getattr(edits, name) for name, basis in edits.basis.items() if basis == choices}
    return {name: analysis for name, analysis in found.items() if not _outlived(analysis, study)}


def _outlived(analysis: object, study: Study) -> bool:
    """Whether this is a tree for clusters that have changed since."""
    if not isinstance(analysis, TreeAnalysis) or not analysis.explains_clusters:
        return False
    subgroups = study.state.run and subgroups_of(study)
    return not subgroups or analysis.clusters != subgroups.digest

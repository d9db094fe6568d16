"""Everything that has been found in a table, as words and tables, whichever analysis found it."""

from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from medclust_gui.cohort.labels import Labels
from medclust_gui.formats.table.export import Sheet
from medclust_gui.workflows.study import Study
from medclust_gui.workflows.table import experiment_results, outcomes
from medclust_gui.workflows.table.derived import subgroups_of
from medclust_gui.workflows.table.edits import current_analyses
from medclust_gui.workflows.table.labelling import labels_of
from medclust_gui.workflows.table.risk import results as risk_results
from medclust_gui.workflows.table.tree import results as tree_results
from medclust_gui.workflows.table.tree import scoring_results


class Wording(Protocol):
    """What the results module of an analysis offers."""

    def labelled(self, analysis: Any, labels: Labels, /) -> Any:
        """The analysis as it is shown and printed. Files that programs read keep the table's own names."""

    def headline(self, analysis: Any, /) -> str: ...

    def details(self, analysis: Any, /) -> list[str]: ...

    def summary(self, analysis: Any, /) -> dict[str, Any]: ...

    def sheets(self, analysis: Any, labels: Labels, /) -> list[Sheet]: ...

    def texts(self, analysis: Any, /) -> dict[str, str]: ...


# By the field of `TableEdits` that keeps the analysis.
WORDINGS: dict[str, Wording] = {
    "experiment": experiment_results,
    "risk": risk_results,
    "tree": tree_results,
    "scoring": scoring_results,
}


@dataclass(frozen=True, eq=False)
class Results:
    wording: Wording
    analysis: Any
    labels: Labels
    titles: dict[str, str] = field(default_factory=dict)  # of a tree's clusters, by the names that it knows them by

    @property
    def titled(self) -> Any:
        """With a question mark on each cluster whose name is still a suggestion."""
        return tree_results.with_classes(self.analysis, self.titles) if self.titles else self.analysis

    @property
    def labelled(self) -> Any:
        return self.wording.labelled(self.titled, self.labels)

    def headline(self) -> str:
        return self.wording.headline(self.labelled)

    def details(self) -> list[str]:
        return self.wording.details(self.labelled)

    def summary(self) -> dict[str, Any]:
        return self.wording.summary(self.analysis)

    def sheets(self) -> list[Sheet]:
        return self.wording.sheets(self.titled, self.labels)

    def texts(self) -> dict[str, str]:
        """The content of each further file, by its name."""
        return self.wording.texts(self.titled)


def analyses_of(study: Study) -> dict[str, Results]:
    """Those that the user asked for and that still hold, oldest first."""
    labels = labels_of(study)
    found = {name: Results(WORDINGS[name], analysis, labels) for name, analysis in current_analyses(study).items()}
    if "tree" in found and found["tree"].analysis.explains_clusters:
        subgroups = subgroups_of(study)
        found["tree"] = replace(found["tree"], titles=dict(zip(subgroups.numbered, subgroups.titles, strict=True)))
    return found


def results_of(study: Study) -> list[Results]:
    found = list(analyses_of(study).values())
    if by_subgroup := outcomes.outcomes_of(study):
        found.insert(0, Results(outcomes, by_subgroup, labels_of(study)))
    return found

"""Everything that has been found in a table, as words and tables, whichever analysis found it."""

from dataclasses import dataclass
from typing import Any, Protocol

from medclust_gui.formats.table.export import Sheet
from medclust_gui.workflows.study import Study
from medclust_gui.workflows.table import experiment_results
from medclust_gui.workflows.table.edits import current_analyses
from medclust_gui.workflows.table.risk import results as risk_results
from medclust_gui.workflows.table.tree import results as tree_results
from medclust_gui.workflows.table.tree import scoring_results


class Wording(Protocol):
    """What the results module of an analysis offers."""

    def headline(self, analysis: Any, /) -> str: ...

    def details(self, analysis: Any, /) -> list[str]: ...

    def summary(self, analysis: Any, /) -> dict[str, Any]: ...

    def sheets(self, analysis: Any, /) -> list[Sheet]: ...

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

    def headline(self) -> str:
        return self.wording.headline(self.analysis)

    def details(self) -> list[str]:
        return self.wording.details(self.analysis)

    def summary(self) -> dict[str, Any]:
        return self.wording.summary(self.analysis)

    def sheets(self) -> list[Sheet]:
        return self.wording.sheets(self.analysis)

    def texts(self) -> dict[str, str]:
        """The content of each further file, by its name."""
        return self.wording.texts(self.analysis)


def results_of(study: Study) -> list[Results]:
    return [Results(WORDINGS[name], analysis) for name, analysis in current_analyses(study).items()]

"""The plots that the Validity panel offers, and what it says about each."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from medclust_gui.cluster.advice import DAVIES_BOULDIN, ELBOW, SILHOUETTE, XIE_BENI
from medclust_gui.cluster.sweep import Sweep
from medclust_gui.figures import validity as charts
from medclust_gui.figures.charts.chart import Chart
from medclust_gui.ui.docks.validity_measures import HISTOGRAM, SILHOUETTES, STABILITY, SWEEP, Measure
from medclust_gui.workflows.study import Study
from medclust_gui.workflows.validity import FLATTERED, advice_on


@dataclass(frozen=True, eq=False)
class Page:
    name: str
    hint: str
    measure: Measure | None
    draw: Callable[[Study, Any], Chart | str]


def _index(index: str, name: str, hint: str) -> Page:
    def draw(study: Study, sweep: Sweep) -> Chart:
        return charts.index_charts(sweep, study.run.clustering.n_clusters)[index]

    return Page(name, f"{hint} Click a point to see that clustering.", SWEEP, draw)


OVERVIEW = Page(
    "All indices",
    "Each index on one scale, with its best count ringed. Click a point to see that clustering.",
    SWEEP,
    lambda study, sweep: charts.overview_chart(sweep, study.run.clustering.n_clusters),
)
ADVICE = Page(
    "Advice",
    "What the indices suggest. They advise; you choose.",
    SWEEP,
    lambda study, sweep: (
        advice_on(study, sweep).text if sweep.complete else "The advice comes when every count has been tried."
    ),
)
INDICES = (
    _index(DAVIES_BOULDIN, "Davies-Bouldin", "How wide the clusters are, against how far apart."),
    _index(XIE_BENI, "Xie-Beni", "How loose the clusters are, against the gap between the closest two."),
    _index(SILHOUETTE, "Silhouette", "How much nearer items are to their own cluster than to the next."),
    _index(ELBOW, "Elbow", "After a knee, one more cluster explains little more."),
)
CONVERGENCE = Page(
    "Convergence",
    "A flat end means that the centres came to rest. Rough methods may rise on the way.",
    None,
    lambda study, _: charts.convergence_chart(study.run.clustering),
)
OF_THE_RESULT = (
    Page("Histogram", "Where the clusters lie, with any thresholds dashed.", HISTOGRAM, charts.histogram_chart),
    Page(
        "Per cluster",
        "Silhouettes near 1 lie deep in their cluster; those below 0 are nearer to another.",
        SILHOUETTES,
        charts.silhouette_chart,
    ),
    Page("Stability", FLATTERED, STABILITY, charts.stability_chart),
    CONVERGENCE,
)
PAGES = (OVERVIEW, ADVICE, *INDICES, *OF_THE_RESULT)

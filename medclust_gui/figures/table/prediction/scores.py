"""Held-out scores as charts and printed tables, always beside chance and the majority baseline."""

from collections.abc import Mapping

from medclust_gui.cohort.prediction.caveats import Caveats
from medclust_gui.cohort.prediction.roc import FALSE_POSITIVE_RATES
from medclust_gui.cohort.prediction.scores import Scores
from medclust_gui.figures.charts.chart import Axis, Chart, Line
from medclust_gui.figures.palette import MUTED
from medclust_gui.figures.pdf.document import Block, Heading, Paragraph, Table
from medclust_gui.workflows.table.prediction.wording import spell_share

MOST_FLAGGED = 8  # in a report


def roc_chart(by_model: Mapping[str, Scores], title: str) -> Chart:
    curves = [
        Line([0, *FALSE_POSITIVE_RATES], [0, *scores.roc], f"{name} {scores.auc.spelled('.2f')}")
        for name, scores in by_model.items()
    ]
    return Chart(
        [Line([0, 1], [0, 1], colour=MUTED, dashed=True), *curves],
        title,
        Axis("1 − specificity", limits=(0, 1)),
        Axis("Sensitivity", limits=(0, 1.01)),
    )


def scores_table(by_model: Mapping[str, Scores]) -> Table:
    first = next(iter(by_model.values()))
    n_classes = len(first.confusion)
    header = [
        "Model",
        "AUC" if n_classes == 2 else "AUC, mean of classes",
        "Brier score",
        "Accuracy",
        "Balanced accuracy",
    ]
    rows = [
        ["Majority baseline", "0.50", f"{first.majority_brier:.3f}", f"{first.majority:.0%}", f"{1 / n_classes:.0%}"]
    ]
    for name, scores in by_model.items():
        areas = (scores.auc.spelled(".2f").replace(" to ", "–"), scores.brier.spelled(".3f").replace(" to ", "–"))
        rows.append([name, *areas, spell_share(scores.accuracy), spell_share(scores.balanced_accuracy)])
    return Table(header, rows)


def verdicts(by_model: Mapping[str, Scores]) -> str:
    alike: dict[str, list[str]] = {}
    for name, scores in by_model.items():
        alike.setdefault(scores.verdict, []).append(name)
    if len(alike) == 1:
        return f"{next(iter(alike))}{': every model' if len(by_model) > 1 else ''}."
    return " ".join(f"{verdict}: {'; '.join(names)}." for verdict, names in alike.items())


def flagged_blocks(caveats: Caveats, file_name: str) -> list[Block]:
    if not caveats.giveaways:
        return []
    used_first = sorted(caveats.giveaways, key=lambda each: each.left_out)
    rows = [[each.column, "left out" if each.left_out else "used", each.reason] for each in used_first[:MOST_FLAGGED]]
    blocks: list[Block] = [
        Heading("Columns that may give the target away", level=2),
        Table(["Column", "Was", "Flagged because"], rows),
    ]
    if rest := len(used_first) - len(rows):
        blocks.append(Paragraph(f"{file_name} has {rest:,} more.", small=True))
    return blocks

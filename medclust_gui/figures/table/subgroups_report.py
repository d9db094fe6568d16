"""A table's subgroups in a report: how distinct they are, how they fare, and what sets them apart."""

from dataclasses import replace

from medclust_gui.figures.pdf.document import Block, Charts, Heading, Notice, Paragraph, Table
from medclust_gui.figures.table.charts import accuracy_chart, cluster_scatter, confusion_chart
from medclust_gui.figures.table.outcomes import OUTCOMES_NOTE, curve_colours, rates_chart, rates_table
from medclust_gui.figures.table.prediction.survival import CURVES_NOTE, survival_chart, survival_table
from medclust_gui.figures.table.tables import profile_table
from medclust_gui.jobs.wording import counted
from medclust_gui.workflows.study import Study
from medclust_gui.workflows.table import outcomes as wording
from medclust_gui.workflows.table.derived import subgroups_of
from medclust_gui.workflows.table.labelling import labels_of
from medclust_gui.workflows.table.outcomes import Outcomes, outcomes_of

REPORTED_TRAITS = 15


def blocks(study: Study) -> list[Block]:
    subgroups, colours, labels = subgroups_of(study), study.kind.colours(study), labels_of(study)
    sizes, strength = subgroups.sizes, subgroups.strength
    header = ["Subgroup", "Name is", "Size", "Share", "Doubtful"]
    listing = [
        [title, status, f"{size:,}", f"{size / sizes.sum():.0%}", f"{doubtful:,}"]
        for title, status, size, doubtful in zip(
            subgroups.titles, subgroups.statuses, sizes, subgroups.doubtful, strict=True
        )
    ]
    width = len(header) if study.run.clustering.rule.rough else len(header) - 1
    outcomes = outcomes_of(study)
    shown = outcomes and wording.labelled(outcomes, labels)
    found = f"{counted(len(sizes), 'subgroup')}, from {counted(len(subgroups.patients.cohort.factors), 'column')}."
    return [
        Heading("Subgroups"),
        Paragraph(f"{found} {wording.rates_in_words(shown)}" if shown else found),
        *([Notice(wording.circularity_warning(shown))] if shown and shown.giveaways else ()),
        Notice(strength.sentence) if strength.weak else Paragraph(strength.sentence),
        Table(header[:width], [row[:width] for row in listing], colours),
        *(_outcomes(shown, colours) if shown else ()),
        Heading("What sets each subgroup apart", level=2),
        profile_table(subgroups, REPORTED_TRAITS, labels),
        Paragraph(
            "The most telling come first; profile.csv has all. No p-values are given: the "
            "subgroups were made from these columns, so they differ in them by construction.",
            small=True,
        ),
        Charts(
            [cluster_scatter(subgroups, colours)],
            "The patients on their principal components.",
            per_row=1,
            height_mm=80,
        ),
    ]


def _outcomes(shown: Outcomes, colours: list[str]) -> list[Block]:
    subgroups, target = shown.subgroups, shown.target
    results: list[Block] = [Heading(f"{target.name} by subgroup", level=2)]
    if len(target.classes) == 2:
        height = 25 + 9 * len(subgroups.names)
        results.append(Charts([rates_chart(shown, 1, colours)], OUTCOMES_NOTE, per_row=1, height_mm=height))
    else:
        results += [rates_table(shown), Paragraph(OUTCOMES_NOTE, small=True)]
    if shown.survival:
        overall, curves = shown.survival
        own = curve_colours(shown, curves, colours)
        chart = survival_chart(overall, curves, shown.event_name(1), own)
        return [
            *results,
            Charts([chart], CURVES_NOTE, per_row=1, height_mm=75 + 4 * len(own)),
            replace(survival_table(overall, curves), swatches=own),
            Paragraph(wording.survival_in_words(shown), small=True),
        ]
    if score := subgroups.score:
        results.append(Heading(f"Agreement with {target.name}", level=2))
        height = 32 + 9 * len(subgroups.names)
        results.append(
            Charts([confusion_chart(score, target, subgroups.titles)], subgroups.verdict, per_row=1, height_mm=height)
        )
        if len(target.classes) > 2:
            height = 35 + 7 * len(target.classes)
            results.append(Charts([accuracy_chart(score, target, colours)], per_row=1, height_mm=height))
    return results

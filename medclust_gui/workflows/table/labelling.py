"""A study's labels: the user's, over those that its file brought along."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from medclust_gui.cohort.classes import classify
from medclust_gui.cohort.labels import Labels, exact_rules, label_rule
from medclust_gui.jobs.settings import Settings, setting
from medclust_gui.workflows.study import Study
from medclust_gui.workflows.table.derived import chosen_of


@dataclass(frozen=True)
class LabelFlags(Settings):
    label: tuple[str, ...] = setting(
        (),
        "Labels",
        'What to print for a column, as in "sbp=Systolic pressure", or for a value, as in sex:1=Male. May be repeated.',
        in_form=False,
        repeated=True,
        metavar="COL=TEXT",
    )


def with_labels(study: Study, rules: Sequence[str]) -> Study:
    """Add labels, such as "sex=Sex" or "sex:1=Male". No analysis has to be run again."""
    if not rules:
        return study
    table, settings = chosen_of(study).table, study.state.settings
    target = classify(table.column(settings.target), settings)[0] if settings.target else None
    exact = exact_rules(rules, table, target.name, target.classes) if target else exact_rules(rules, table)
    return with_exact_labels(study, exact)


def with_exact_labels(study: Study, rules: Sequence[str]) -> Study:
    """For rules that are spelled as the table is. The suggested names take the labels up; confirmed ones stay."""
    study = study.edited(labels=(*study.state.edits.labels, *rules))
    if (run := study.state.run) is None:
        return study
    names = study.kind.suggest_for(study, run.prepared, run.clustering)
    if study.state.unaided or names == run.suggested:
        return study
    return study.at(study.state.changed(run=replace(run, suggested=names)))


def labels_of(study: Study) -> Labels:
    def combined() -> Labels:
        from_file = (label_rule(name, None, label) for name, label in study.source.table.labels.items())
        return Labels([*from_file, *study.state.edits.labels])

    return study.views.get("labels", study.state.edits.labels, combined)

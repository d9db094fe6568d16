"""The risk factor analysis of a patient table, from the user's choices to every finding."""

import numpy as np

from medclust_gui.cluster.blas import one_blas_thread
from medclust_gui.cohort.choices import level_named, split_rule
from medclust_gui.cohort.classes import Target
from medclust_gui.cohort.prediction.baseline import baseline_cohort
from medclust_gui.cohort.prediction.validation import plan_validation
from medclust_gui.cohort.risk.comparison import compare_groups
from medclust_gui.cohort.risk.findings import RiskAnalysis, Sample
from medclust_gui.cohort.risk.models import MAX_LEARNT, score_models
from medclust_gui.cohort.risk.normality import check_normality
from medclust_gui.cohort.risk.odds import odds_ratios
from medclust_gui.cohort.risk.settings import RiskSettings
from medclust_gui.cohort.risk.structure import find_structure
from medclust_gui.cohort.settings import TableSettings
from medclust_gui.cohort.table import Column, Role, Table
from medclust_gui.cohort.target import Cohort
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.progress import SILENT, Progress

MAX_FACTORS = 500
MAX_PLOTTED = 2_000  # patients; more would only cover each other


@one_blas_thread()
def analyse_risk(
    table: Table, choices: TableSettings, settings: RiskSettings, progress: Progress = SILENT
) -> RiskAnalysis:
    cohort, target, caveats = baseline_cohort(table, choices, settings.baseline)
    if len(cohort.factors) > MAX_FACTORS:
        raise UserError(f"{len(cohort.factors):,} factors are more than the {MAX_FACTORS} allowed. Choose columns.")
    validation = plan_validation(target, cohort.patients, settings)
    notes = list(cohort.notes)

    progress(0, "Comparing the groups")
    factors, groups = _one_row_each(cohort, target)
    if len(groups.codes) < len(cohort.rows):
        notes.append(
            "Tests and odds ratios use one row of each patient, drawn at random; filter the rows to use one visit. "
            "Models use every row, a patient in one fold."
        )
    references = _references(table, factors, settings)
    comparisons = compare_groups(factors, groups)
    normality = check_normality(factors, groups)
    structure = find_structure(factors, settings.components)
    progress(0.1, "Estimating odds ratios")
    events = list(enumerate(target.classes))[len(target.classes) == 2 :]
    odds = tuple(odds_ratios(factors, groups.codes == code, name, references, progress.quiet) for code, name in events)
    models, single_factor_models = score_models(cohort.factors, validation, settings, progress.part(0.2, 1))
    if len(validation.training(0)) > MAX_LEARNT:
        notes.append(f"In each fold, k-NN and the MLP learn from a random {MAX_LEARNT:,} distinct rows at most.")
    return RiskAnalysis(
        settings=settings,
        target=target.name,
        classes=target.classes,
        sizes=tuple(np.bincount(groups.codes, minlength=len(target.classes)).tolist()),
        n_rows=len(cohort.rows),
        comparisons=comparisons,
        normality=normality,
        odds=odds,
        structure=structure,
        sample=_sample(factors, groups),
        models=models,
        single_factor_models=single_factor_models,
        validation=validation.description,
        caveats=caveats,
        notes=tuple(notes),
    )


def _one_row_each(cohort: Cohort, target: Target) -> tuple[tuple[Column, ...], Target]:
    """Tests take rows to be independent, which the visits of one patient are not."""
    if cohort.patients.max() + 1 == len(cohort.rows):
        return cohort.factors, target
    shuffled = np.random.default_rng(0).permutation(len(cohort.rows))
    drawn = np.sort(shuffled[np.unique(cohort.patients[shuffled], return_index=True)[1]])
    groups = Target(target.name, target.classes, target.codes[drawn])
    return tuple(column.take(drawn) for column in cohort.factors), groups


def _sample(factors: tuple[Column, ...], groups: Target) -> Sample:
    rows = np.random.default_rng(0).permutation(len(groups.codes))[:MAX_PLOTTED]
    values = {column.name: column.values[rows] for column in factors if column.role is Role.MEASURED}
    return Sample(values, groups.codes[rows])


def _references(table: Table, factors: tuple[Column, ...], settings: RiskSettings) -> dict[str, int]:
    by_name, references = {column.name: column for column in factors}, {}
    for rule in settings.reference:
        named, _, level = split_rule(rule, table)
        if column := by_name.get(named.name):
            if column.role is not Role.CATEGORY:
                raise UserError(f"{column.name} is measured, so it has no reference level.")
            references[column.name] = level_named(level, column.levels, column.name)
    return references

"""The risk factor analysis of a patient table, from the user's choices to every finding."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from medclust_gui.cluster.blas import one_blas_thread
from medclust_gui.cohort.cells import parse_number
from medclust_gui.cohort.choices import level_named, named_columns, split_rule
from medclust_gui.cohort.classes import Target
from medclust_gui.cohort.prediction.baseline import adjustment_columns, baseline_cohort
from medclust_gui.cohort.prediction.validation import plan_validation
from medclust_gui.cohort.risk.comparison import compare_groups
from medclust_gui.cohort.risk.findings import RiskAnalysis, Sample
from medclust_gui.cohort.risk.models import MAX_LEARNT, score_models
from medclust_gui.cohort.risk.normality import check_normality
from medclust_gui.cohort.risk.odds import Odds
from medclust_gui.cohort.risk.ratios import ratio_table
from medclust_gui.cohort.risk.settings import RiskSettings
from medclust_gui.cohort.risk.structure import find_structure
from medclust_gui.cohort.risk.terms import Terms, terms_of
from medclust_gui.cohort.settings import TableSettings
from medclust_gui.cohort.survival.follow_up import follow_up_of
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
    adjust, curves = (tuple(dict.fromkeys(named_columns(each, table))) for each in (settings.adjust, settings.curves))
    settings = replace(settings, adjust=adjust, curves=curves)  # spelled as the table spells them
    cohort, target, caveats = baseline_cohort(table, choices, settings.baseline, settings.adjust)
    if len(cohort.factors) > MAX_FACTORS:
        raise UserError(f"{len(cohort.factors):,} factors are more than the {MAX_FACTORS} allowed. Choose columns.")
    validation = plan_validation(target, cohort.patients, settings)
    notes = list(cohort.notes)

    progress(0, "Comparing the groups")
    drawn = _one_row_each(cohort)
    factors, groups = cohort.factors, Target(target.name, target.classes, target.codes[drawn])
    if len(drawn) < len(cohort.rows):
        factors = tuple(column.take(drawn) for column in factors)
        notes.append(
            "Tests and ratios use one row of each patient, drawn at random; filter the rows to use one visit. "
            "Models use every row, a patient in one fold."
        )
    comparisons = compare_groups(factors, groups)
    normality = check_normality(factors, groups)
    structure = find_structure(factors, settings.components)

    names = {column.name for column in factors}
    further = [
        c.take(drawn) for c in adjustment_columns(table, choices, cohort, settings.adjust) if c.name not in names
    ]
    terms = _terms(table, factors, further, settings)
    events = list(enumerate(target.classes))[len(target.classes) == 2 :]
    odds = tuple(
        ratio_table(
            Odds(groups.codes == code, progress.quiet), name, *terms, progress.part(0.05, 0.1).nth(at, len(events))
        )
        for at, (code, name) in enumerate(events)
    )
    survival = None
    if choices.time:
        from medclust_gui.cohort.risk.hazards import analyse_survival  # brings statsmodels and pandas

        follow_up, timed = follow_up_of(table, choices, cohort).among(drawn)
        if len(timed) < len(drawn):
            terms = _terms(table, [c.take(timed) for c in factors], [c.take(timed) for c in further], settings)
        survival = analyse_survival(follow_up, *terms, settings.ties, progress.part(0.1, 0.2))
        drawable = [each.by for each in survival.by_factor]
        if lacking := [name for name in settings.curves if name not in drawable]:
            raise UserError(f"{lacking[0]} is not a factor, or has too many levels, so it has no survival curves.")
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
        survival=survival,
    )


def _one_row_each(cohort: Cohort) -> np.ndarray:
    """Tests take rows to be independent, which the visits of one patient are not."""
    shuffled = np.random.default_rng(0).permutation(len(cohort.rows))
    return np.sort(shuffled[np.unique(cohort.patients[shuffled], return_index=True)[1]])


def _sample(factors: tuple[Column, ...], groups: Target) -> Sample:
    rows = np.random.default_rng(0).permutation(len(groups.codes))[:MAX_PLOTTED]
    values = {column.name: column.values[rows] for column in factors if column.role is Role.MEASURED}
    return Sample(values, groups.codes[rows])


def _terms(
    table: Table, factors: Sequence[Column], further: Sequence[Column], settings: RiskSettings
) -> tuple[list[Terms], list[Terms]]:
    """Of the factors, and of the columns to adjust for, which may be `further` ones."""
    columns = {column.name: column for column in (*factors, *further) if column.varies()}
    references, units = {}, {}
    for named, _, level in (split_rule(rule, table) for rule in settings.reference):
        if column := columns.get(named.name):
            if column.role is not Role.CATEGORY:
                raise UserError(f"{column.name} is measured, so it has no reference level.")
            references[column.name] = level_named(level, column.levels, column.name)
    for named, _, step in (split_rule(rule, table) for rule in settings.unit):
        if not parse_number(step) > 0:
            raise UserError(f'The unit of {named.name} must be a number above 0, not "{step}".')
        if named.name in columns and columns[named.name].role is not Role.MEASURED:
            raise UserError(f"{named.name} is a category, so its ratios have no unit.")
        units[named.name] = parse_number(step)
    terms = {name: terms_of(column, references.get(name), units.get(name)) for name, column in columns.items()}
    adjust = settings.adjust
    if constant := [name for name in adjust if name not in terms]:
        raise UserError(f"{constant[0]} does not vary among these patients, so nothing can be adjusted for it.")
    return [terms[column.name] for column in factors if column.name in terms], [terms[name] for name in adjust]

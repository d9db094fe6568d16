"""A risk factor analysis with the user's labels in place of the table's names, for showing and printing."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from medclust_gui.cohort.labels import Labels
from medclust_gui.cohort.risk.findings import Ratio, RatioTable, RiskAnalysis, Survival
from medclust_gui.cohort.survival.curves import CurveSet


def labelled(analysis: RiskAnalysis, labels: Labels) -> RiskAnalysis:
    given = {each.factor: labels.column(each.factor) for each in analysis.comparisons}
    uses, adjust = Counter(given.values()), analysis.settings.adjust

    def name(column: str) -> str:
        """Two factors that were given one label must still be told apart."""
        label = labels.column(column)
        return f"{label} ({column})" if uses[label] > 1 and label != column else label

    def ratios(table: RatioTable) -> RatioTable:
        own = tuple(_ratio(ratio, name(ratio.factor), labels) for ratio in table.ratios)
        basis = table.basis.replace(f"for {', '.join(adjust)}, on", f"for {', '.join(map(name, adjust))}, on", 1)
        return replace(table, event=labels.value(analysis.target, table.event), ratios=own, basis=basis)

    features = {column: name(column) for column in given} | {
        f"{each.factor} = {level}": f"{name(each.factor)} = {labels.value(each.factor, level)}"
        for each in analysis.comparisons
        for level in each.levels
    }
    structure, sample = analysis.structure, analysis.sample
    return replace(
        analysis,
        target=labels.column(analysis.target),
        classes=tuple(labels.value(analysis.target, each) for each in analysis.classes),
        comparisons=tuple(
            replace(each, factor=name(each.factor), levels=tuple(labels.value(each.factor, v) for v in each.levels))
            for each in analysis.comparisons
        ),
        normality=tuple(
            replace(each, factor=name(each.factor), group=labels.value(analysis.target, each.group))
            for each in analysis.normality
        ),
        odds=tuple(map(ratios, analysis.odds)),
        structure=replace(
            structure,
            correlated=tuple(features.get(each, each) for each in structure.correlated),
            features=tuple(features.get(each, each) for each in structure.features),
        ),
        sample=replace(sample, values={name(column): values for column, values in sample.values.items()}),
        single_factor_models=tuple(replace(each, inputs=name(each.inputs)) for each in analysis.single_factor_models),
        settings=replace(
            analysis.settings,
            adjust=tuple(map(name, adjust)),
            curves=tuple(map(name, analysis.settings.curves)),
        ),
        survival=analysis.survival and _survival(analysis.survival, ratios(analysis.survival.hazards), name, labels),
    )


def _ratio(ratio: Ratio, factor: str, labels: Labels) -> Ratio:
    if not ratio.level:
        return replace(ratio, factor=factor)
    level, reference = labels.value(ratio.factor, ratio.level), labels.value(ratio.factor, ratio.reference)
    return replace(ratio, factor=factor, contrast=f"{level} vs {reference}", level=level, reference=reference)


def _survival(survival: Survival, hazards: RatioTable, name: Callable[[str], str], labels: Labels) -> Survival:
    def curves(each: CurveSet) -> CurveSet:
        own = tuple(replace(curve, name=labels.value(each.by, curve.name)) for curve in each.curves)
        return replace(each, by=name(each.by), curves=own)

    follow_up = replace(survival.follow_up, axis=labels.column(survival.follow_up.axis))
    return Survival(follow_up, tuple(map(curves, survival.by_factor)), hazards)

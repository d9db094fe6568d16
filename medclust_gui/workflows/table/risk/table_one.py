"""Table 1 as a journal prints it."""

from math import floor, isnan, log10

import numpy as np

from medclust_gui.cohort.risk.findings import Comparison, RiskAnalysis
from medclust_gui.jobs.wording import number_text

INDENT = "\u2003"
EFFECT_SIGNS = {"Hedges' g": "g", "Cramér's V": "V", "Epsilon²": "ε²"}
TEST_SIGNS = {"Fisher's exact": "†", "Permutation": "‡"}
FOOTNOTE = (
    "Percentages are of the patients with a value. Measured factors are tested by Mann-Whitney (Kruskal-Wallis for "
    "more than two groups) and categories by chi-squared, or for small counts by Fisher's exact test (†) or "
    "permutation (‡). "
    "q is p corrected for the number of factors (Benjamini-Hochberg), "
    "and * marks q < 0.05. Effects: g is Hedges' g, the event less the other group; V is Cramér's V; ε² is the share "
    "of the variance of the ranks."
)


def spell_p(p: float) -> str:
    return "<0.001" if p < 0.001 else number_text(p, ".3f")


def table_one(analysis: RiskAnalysis) -> tuple[list[str], list[list[str]]]:
    """The header and the rows."""
    groups = [f"{analysis.target} = {name} (n={n:,})" for name, n in zip(analysis.classes, analysis.sizes, strict=True)]
    rows = []
    for each in analysis.comparisons:
        effect = "n/a" if isnan(each.effect) else f"{EFFECT_SIGNS[each.effect_name]} {each.effect:z.2f}"
        p = spell_p(each.test.p) + TEST_SIGNS.get(each.test.name, "")
        verdict = [effect, p, spell_p(each.q) + "*" * each.differs]
        first, *further = _category(each) if each.levels else _measured(each)
        if each.missing.any():
            further.append([f"{INDENT}missing", *(f"{count:,}" for count in each.missing)])
        rows += [first + verdict, *(row + [""] * len(verdict) for row in further)]
    return ["Factor", *groups, "Effect", "p", "q"], rows


def _measured(each: Comparison) -> list[list[str]]:
    scale = np.fmax.reduce(each.summary[1], initial=0) or np.fmax.reduce(np.abs(each.summary[0]), initial=0) or 1
    decimals = max(1 - floor(log10(scale)), int(scale < 100))  # two figures of the SD
    dash = " to " if (each.summary[3] < 0).any() else "–"
    cells = [[number_text(value, f",.{decimals}f") for value in group] for group in each.summary.T]
    return [
        [f"{each.factor}, mean (SD)", *(f"{mean} ({sd})" for mean, sd, *_ in cells)],
        [f"{INDENT}median (IQR)", *(f"{median} ({low}{dash}{high})" for *_, median, low, high in cells)],
    ]


def _category(each: Comparison) -> list[list[str]]:
    cells = [
        [f"{count:,} ({count / n:.1%})" if n else "n/a" for count, n in zip(counts, each.known, strict=True)]
        for counts in each.summary
    ]
    if len(each.levels) == 2:
        return [[f"{each.factor} = {each.levels[1]}, n (%)", *cells[1]]]
    levels = ([INDENT + level, *own] for level, own in zip(each.levels, cells, strict=True))
    return [[f"{each.factor}, n (%)", *[""] * len(each.known)], *levels]

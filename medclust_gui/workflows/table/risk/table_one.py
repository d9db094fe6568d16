"""Table 1 as a journal prints it."""

from math import floor, isnan, log10

import numpy as np

from medclust_gui.cohort.classes import eventfulness
from medclust_gui.cohort.risk.findings import Comparison, RiskAnalysis
from medclust_gui.jobs.wording import number_text
from medclust_gui.workflows.table.prediction.wording import are_codes, spell_p

INDENT = "\u2003"
EFFECT_SIGNS = {"Hedges' g": "g", "Cramér's V": "V", "Epsilon²": "ε²"}
EFFECT_NOTES = {
    "Hedges' g": "g is Hedges' g, the event less the other group",
    "Cramér's V": "V is Cramér's V",
    "Epsilon²": "ε² is the share of the variance of the ranks",
}
TEST_SIGNS = {"Fisher's exact": "†", "Permutation": "‡"}
TEST_NOTES = {
    "Mann-Whitney": "Mann-Whitney for measurements",
    "Kruskal-Wallis": "Kruskal-Wallis for measurements",
    "Chi-squared": "chi-squared for categories",
    "Fisher's exact": "† Fisher's exact test",
    "Permutation": "‡ permutation test",
}


def table_one(analysis: RiskAnalysis, for_print: bool = False) -> tuple[list[str], list[list[str]]]:
    """The header and the rows. A page has no room for the effect sizes, nor for the target's name over each class."""
    sizes = zip(analysis.classes, analysis.sizes, strict=True)
    prefix = "" if for_print and not are_codes(analysis.classes) else f"{analysis.target} = "
    groups = [f"{prefix}{name} (n={n:,})" for name, n in sizes]
    rows = []
    for each in analysis.comparisons:
        effect = "n/a" if isnan(each.effect) else f"{EFFECT_SIGNS[each.effect_name]} {each.effect:z.2f}"
        p = spell_p(each.test.p) + TEST_SIGNS.get(each.test.name, "")
        verdict = [effect, p, spell_p(each.q) + ("*" if each.differs else "")]
        verdict = verdict[1:] if for_print else verdict
        first, *further = _category(each) if each.levels else [_measured(each, analysis.settings.summary)]
        if each.missing.any():
            further.append([f"{INDENT}missing", *(f"{count:,}" for count in (each.missing.sum(), *each.missing))])
        rows += [first + verdict, *(row + [""] * len(verdict) for row in further)]
    tests = ["p", "q"] if for_print else ["Effect", "p", "q"]
    return ["Factor", f"Overall (n={sum(analysis.sizes):,})", *groups, *tests], rows


def footnote(analysis: RiskAnalysis, for_print: bool = False) -> str:
    """Explains just the tests and signs that the table has."""
    tests, measures = zip(*((each.test.name, each.effect_name) for each in analysis.comparisons), strict=True)
    sentences = ["Percentages are of the patients with a value."]
    if made := [note for name, note in TEST_NOTES.items() if name in tests]:
        sentences.append(f"Tests: {'; '.join(made)}.")
    sentences.append("q is p corrected for the number of factors (Benjamini-Hochberg), and * marks q < 0.05.")
    if not for_print and (given := [note for name, note in EFFECT_NOTES.items() if name in measures]):
        sentences.append(f"Effects: {'; '.join(given)}.")
    return " ".join(sentences)


def _measured(each: Comparison, summary: str) -> list[str]:
    groups = np.column_stack([each.overall, each.summary])
    scale = np.fmax.reduce(groups[1], initial=0) if isnan(each.spread) else each.spread
    scale = scale or np.fmax.reduce(np.abs(groups[0]), initial=0) or 1
    name = each.factor
    if scale >= 10_000:  # such as a platelet count, whose last digits would only crowd the page
        name, groups, scale = f"{name} (thousands)", groups / 1000, scale / 1000
    decimals = max(1 - floor(log10(scale)), int(scale < 100))  # two figures of the spread
    if summary == "mean" or (summary == "auto" and not each.skewed):
        means, spreads = ([number_text(value, f"z,.{decimals}f") for value in line] for line in groups[:2])
        return [f"{name}, mean (SD)", *map("{} ({})".format, means, spreads)]
    quartiles = groups[2:]
    while decimals and np.allclose(quartiles, quartiles.round(decimals - 1), 1e-9, 0, equal_nan=True):
        decimals -= 1  # a zero that every cell ends in was never measured
    dash = " to " if (quartiles[1] < 0).any() else "–"
    cells = [[number_text(value, f"z,.{decimals}f") for value in group] for group in quartiles.T]
    return [f"{name}, median (IQR)", *(f"{median} ({low}{dash}{high})" for median, low, high in cells)]


def _category(each: Comparison) -> list[list[str]]:
    known = (each.known.sum(), *each.known)
    cells = [
        [
            f"{count:,} ({count / n:.1%})" if n else "n/a"
            for count, n in zip((counts.sum(), *counts), known, strict=True)
        ]
        for counts in each.summary
    ]
    if len(each.levels) == 2:
        shown = int(eventfulness(each.levels[1]) >= eventfulness(each.levels[0]))  # "ja", although "nein" sorts later
        return [[f"{each.factor} = {each.levels[shown]}, n (%)", *cells[shown]]]
    levels = ([INDENT + level, *own] for level, own in zip(each.levels, cells, strict=True))
    return [[f"{each.factor}, n (%)", *[""] * len(known)], *levels]

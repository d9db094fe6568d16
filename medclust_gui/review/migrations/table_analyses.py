"""Upgrades of an older table project's risk factors, tree and experiment."""

from math import nan

from medclust_gui.review.migrations.document import OldDocument


def to_version_2(old: OldDocument) -> None:
    """What version 1 did not work out stays unknown, until the analysis is run again."""
    old.add("edits", labels=[])
    for analysis in ("edits.risk", "edits.tree"):
        old.add(f"{analysis}.settings", threshold=None)
        old.add(f"{analysis}.caveats", checks=[])
    for scores in ("edits.risk.models.*.scores", "edits.risk.single_factor_models.*.scores", "edits.tree.scores"):
        old.add(scores, brier={"value": nan, "low": nan, "high": nan}, calibration=None)
    old.add("edits.tree.model", edition=1)
    old.add("edits.scoring.model", edition=1)
    old.add("edits.risk", survival=None)
    old.add("edits.risk.settings", unit=[], adjust=[], summary="auto", curves=[], ties="efron")
    old.add("edits.risk.models.*", n_patients=None)
    old.add("edits.risk.single_factor_models.*", n_patients=None)
    old.add("edits.risk.comparisons.*", quartiles=[], spread=nan, skewed=False)
    old.add("edits.risk.odds.*.ratios.*", adjusted_n=None, level="", reference="")

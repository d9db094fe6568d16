"""What makes a prediction provisional."""

from dataclasses import dataclass

from medclust_gui.cohort.prediction.giveaways import Giveaway
from medclust_gui.jobs.wording import some_of

MOST_CHECKS = 4  # in a warning


@dataclass(frozen=True)
class Caveats:
    target: str = ""
    giveaways: tuple[Giveaway, ...] = ()
    codes: tuple[str, ...] = ()  # such as Insulin=0: counted as measurements, though they may stand for "not known"
    checks: tuple[str, ...] = ()  # a sentence on each other doubt, such as an impossible value

    @property
    def preface(self) -> str:
        """What goes before the scores. Empty if nothing is in doubt."""
        reasons = []
        if self.giveaways:
            reasons.append("some columns may give the target away")
        if self.codes:
            reasons.append("likely codes for missing were counted as values")
        if self.checks:
            reasons.append("some cells are still to be checked")
        return f"PROVISIONAL, as {' and '.join(reasons)}. " if reasons else ""

    @property
    def warnings(self) -> tuple[str, ...]:
        warnings = []
        if kept := [each.column for each in self.giveaways if not each.left_out]:
            warnings.append(
                f"May give {self.target} away, yet used: {some_of(kept, 12)}. "
                "The scores hold only if this was truly known before the outcome."
            )
        if dropped := [each.column for each in self.giveaways if each.left_out]:
            warnings.append(
                f"Left out for giving {self.target} away: {some_of(dropped, 12)}. Other columns may also date from "
                "after the outcome, so the scores are provisional until those known at baseline are chosen."
            )
        if self.codes:
            warnings.append(
                f"Counted as values, but may be codes for missing: {some_of(self.codes, 12)}. If they are, the results "
                "for those columns are wrong."
            )
        if self.checks:
            more = f" There are {len(self.checks) - MOST_CHECKS:,} more." if len(self.checks) > MOST_CHECKS else ""
            warnings.append(f"Still to be checked. {' '.join(self.checks[:MOST_CHECKS])}{more}")
        return tuple(warnings)

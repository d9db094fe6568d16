"""What makes a prediction provisional."""

from dataclasses import dataclass

from medclust_gui.cohort.prediction.giveaways import Giveaway
from medclust_gui.jobs.wording import some_of


@dataclass(frozen=True)
class Caveats:
    target: str = ""
    giveaways: tuple[Giveaway, ...] = ()
    codes: tuple[str, ...] = ()  # such as Insulin=0: counted as measurements, though they may stand for "not known"

    @property
    def preface(self) -> str:
        """What goes before the scores. Empty if nothing is in doubt."""
        reasons = ["some columns may give the target away"] * bool(self.giveaways)
        reasons += ["likely codes for missing were counted as values"] * bool(self.codes)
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
                "after the outcome, so the scores are provisional until those known at baseline are chosen (--columns)."
            )
        if self.codes:
            warnings.append(
                f"Counted as values, but may be codes for missing: {some_of(self.codes, 12)}. If they are, the results "
                "for those columns are wrong. Settle them under Columns, or with --missing likely or --real."
            )
        return tuple(warnings)

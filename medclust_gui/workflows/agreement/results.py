"""The figures of a reader study, as summary.json, the tables and the window give them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from medclust_gui import SOFTWARE
from medclust_gui.eeg.names import precedence
from medclust_gui.formats.table.export import Sheet
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.progress import SILENT, Progress
from medclust_gui.jobs.wording import counted, number_text, some_of
from medclust_gui.review.opinions import NOTHING, Crossed, one_against_rest, square_table
from medclust_gui.review.reliability import Estimate, intraclass_correlation, kappa, limits_of_agreement
from medclust_gui.workflows.agreement.cases import ComparedCase, Pair, compare_case, dice_of, disputed_in, mean_of
from medclust_gui.workflows.agreement.readings import match_readings

UNITS = {"ct": "mL", "eeg": "s", "table": "rows"}
ASPECTS_SCORES = 11  # 0 to 10


@dataclass(frozen=True, eq=False)
class Agreement:
    kind: str
    readers: tuple[str, ...]
    cases: tuple[ComparedCase, ...]  # the most disputed first
    left_out: tuple[str, ...]

    @property
    def pairs(self) -> list[Pair]:
        """Those that have a case in common."""
        every = combinations(range(len(self.readers)), 2)
        return [pair for pair in every if any(pair in case.crossed for case in self.cases)]

    def volumes(self, readers: Sequence[int]) -> np.ndarray:
        """(cases, readers), of the cases that all of these have read."""
        shared = [case for case in self.cases if set(readers) <= set(case.marked)]
        return np.array([[case.marked[reader] for reader in readers] for case in shared]).reshape(-1, len(readers))

    @cached_property
    def summary(self) -> dict[str, Any]:
        """With three readers or more, a Dice or a kappa is the mean over their pairs."""
        pairs = [self._of_pair(pair) for pair in self.pairs]
        summary: dict[str, Any] = {"kind": self.kind, "readers": self.readers, "n_cases": len(self.cases)}
        if self.kind == "ct":
            volumes = self.volumes(range(len(self.readers)))
            summary |= {
                "dice": mean_of([case.dice for case in self.cases]),
                "n_cases_with_infarct": sum(any(case.marked.values()) for case in self.cases),
                **_with_interval("volume_icc", intraclass_correlation(volumes)),
                "n_cases_read_by_all": len(volumes),
                "aspects_kappa": mean_of([pair["aspects_kappa"] for pair in pairs]),
            }
        else:
            summary |= {name: mean_of([pair[name] for pair in pairs]) for name in ("kappa", "agreement")}
            summary["kappa_by_name"] = self._kappa_by_name()
        drafts = sum(reading.draft for case in self.cases for reading in case.case.readings.values())
        if self.kind == "table":
            summary["n_unconfirmed_names"] = sum(len(case.opinions.suggested) for case in self.cases if case.opinions)
        return summary | {"pairs": pairs, "n_drafts": drafts, "left_out": self.left_out, "software": SOFTWARE}

    def _pooled(self, pair: Pair) -> Crossed:
        return sum((case.crossed[pair] for case in self.cases if pair in case.crossed), Counter())

    def _kappa_by_name(self) -> dict[str, float]:
        """Each name against all others: readers can agree on the seizures, and differ on what else to mark."""
        given = (name for case in self.cases if case.opinions for name in case.opinions.names if name != NOTHING)
        spellings = {name.casefold(): name for name in sorted(given, reverse=True)}
        pooled = list(map(self._pooled, self.pairs))
        found = {
            spellings[name]: mean_of([kappa(one_against_rest(each, name)).value for each in pooled])
            for name in sorted(spellings, key=lambda name: (precedence(name), name))
        }
        return {name: value for name, value in found.items() if not np.isnan(value)}

    def _of_pair(self, pair: Pair) -> dict[str, Any]:
        cases = [case for case in self.cases if pair in case.crossed]
        found = {"first": self.readers[pair[0]], "second": self.readers[pair[1]], "n_cases": len(cases)}
        if self.kind != "ct":
            pooled = self._pooled(pair)
            agreement = 1 - disputed_in(pooled) / (pooled.total() or np.nan)
            return found | {"kappa": kappa(square_table(pooled)).value, "agreement": agreement}
        scores = np.zeros((ASPECTS_SCORES, ASPECTS_SCORES))
        for case in cases:
            if set(pair) <= set(case.scores):
                scores[case.scores[pair[0]], case.scores[pair[1]]] += 1
        volumes = self.volumes(pair)
        limits = asdict(limits_of_agreement(*volumes.T))
        return found | {
            "dice": mean_of([dice_of(case.crossed[pair]) for case in cases]),
            **_with_interval("volume_icc", intraclass_correlation(volumes)),
            **{f"difference_{name}_ml": value for name, value in limits.items()},
            "n_aspects": int(scores.sum()),
            **_with_interval("aspects_kappa", kappa(scores, quadratic=True) if scores.sum() > 1 else Estimate()),
        }

    @property
    def lines(self) -> list[str]:
        """The headline, then what qualifies it."""
        found, figure = self.summary, lambda name: number_text(self.summary[name], ".2f")
        lines = [f"{counted(len(self.readers), 'reader')}, {counted(len(self.cases), 'case')}."]
        if self.kind == "ct":
            lines[0] += f" Dice {figure('dice')} in the {found['n_cases_with_infarct']} where anyone marks an infarct."
            interval = f" ({figure('volume_icc_low')} to {figure('volume_icc_high')})"
            lines.append(f"Volume ICC {figure('volume_icc')}{'' if np.isnan(found['volume_icc']) else interval}.")
            scored = max(pair["n_aspects"] for pair in found["pairs"])
            lines.append(f"ASPECTS: weighted kappa {figure('aspects_kappa')}, in {counted(scored, 'scored case')}.")
        else:
            by = "time" if self.kind == "eeg" else "row"
            lines[0] += (
                f" Kappa by {by} {figure('kappa')}; the names agree in {number_text(found['agreement'], '.1%')}."
            )
            if len(by_name := found["kappa_by_name"]) > 1:
                lines.append(f"Kappa by name: {some_of(f'{name} {value:.2f}' for name, value in by_name.items())}.")
        if unconfirmed := found.get("n_unconfirmed_names"):
            lines.append(f"Only suggested, and compared all the same: {counted(unconfirmed, 'cluster name')}.")
        if found["n_drafts"]:
            lines.append(f"Not signed: {counted(found['n_drafts'], 'review')}.")
        return [*lines, *(f"Left out: {cause}" for cause in self.left_out)]

    @cached_property
    def sheets(self) -> list[Sheet]:
        pairs = self.summary["pairs"]
        rows = [self._row(case) for case in self.cases]
        return [
            Sheet.from_rows(name, list(table[0]), [list(map(_cell, row.values())) for row in table])
            for name, table in (("cases", rows), ("pairs", pairs))
        ]

    def _row(self, case: ComparedCase) -> dict[str, Any]:
        row = {"case": case.case.name, f"disputed_{UNITS[self.kind].lower()}": case.disputed}
        if self.kind != "ct":
            return row | {"kappa": case.kappa}
        volumes = {f"{name} ml": case.marked.get(at) for at, name in enumerate(self.readers)}
        scores = {f"{name} aspects": case.scores.get(at) for at, name in enumerate(self.readers)}
        return row | {"dice": case.dice} | volumes | scores


def compare_readers(folders: Sequence[Path], progress: Progress = SILENT) -> Agreement:
    """Each folder holds one reader's projects or masks. A case that cannot be opened is left out, with its cause."""
    matched = match_readings(folders)
    cases, left_out = [], list(matched.left_out)
    for done, case in enumerate(matched.cases):
        progress(done / len(matched.cases), "Comparing the readers")
        try:
            share = progress.part(done / len(matched.cases), (done + 1) / len(matched.cases))
            cases.append(compare_case(matched.kind, case, share))
        except UserError as error:
            left_out.append(f"{case.name}: {error}")
    if not cases:
        raise UserError(f"No case could be compared. {left_out[-1]}")
    cases.sort(key=lambda case: -case.disputed)
    return Agreement(matched.kind, matched.readers, tuple(cases), tuple(left_out))


def _with_interval(name: str, estimate: Estimate) -> dict[str, float]:
    return {name: estimate.value, f"{name}_low": estimate.low, f"{name}_high": estimate.high}


def _cell(value: Any) -> Any:
    return (None if np.isnan(value) else round(value, 4)) if isinstance(value, float) else value

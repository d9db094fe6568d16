"""Print the finder's figures for docs/accuracy.md.

With no argument: the shipped weights, on the test patients and on the sets that it never trains on. With three files of
weights, each trained with `--hold-out` 1, 2 and 3: cross-validation on the other patients.
"""

import sys
from collections import Counter, defaultdict

import numpy as np

from medclust_gui.ct.analysis import analyse_head, evidence_of
from medclust_gui.ct.corrections import Corrections
from medclust_gui.ct.finder import tuning
from medclust_gui.ct.finder.lesions import confidence_of
from medclust_gui.ct.lesion import OUTLINE, POSSIBLE, SURE
from medclust_gui.ct.settings import CtSettings
from medclust_gui.jobs.cache import StageCache
from medclust_gui.jobs.errors import UserError
from tests.ct.finder.simulated_expert import marked, review
from tests.ct.heads import dice
from tests.real_data import FOLDER
from training.cases import BLOOD, RECENT, TEST_FOLD, Known
from training.public_data import single_slices, training_cases

FOUND_FROM = 0.1  # Dice
SIZES_MM2 = {"under 300 mm²": 300, "300 to 1,000 mm²": 1000, "over 1,000 mm²": np.inf}


def findings(lesions):
    return [lesion for lesion in lesions if lesion.strength >= 1]


class Tally:
    """A scan that is refused counts against the finder."""

    def __init__(self):
        self.scores, self.ages, self.dice_of = defaultdict(list), Counter(), {}

    def add(self, case, settings):
        cache = StageCache()
        try:
            analysis = analyse_head(case.volume, settings, Corrections(), cache)
        except UserError:
            analysis = None
        infarcts, blood = (analysis.infarcts, analysis.blood) if analysis else ((), ())
        if len(case.known) > 1:
            self._head(case, infarcts, blood, analysis)
        elif RECENT in case.masks:
            evidence = evidence_of(case.volume, analysis, settings, cache) if analysis and analysis.midline else None
            self._infarct(case, infarcts, evidence)
        elif BLOOD in case.masks:
            self._outlines(f"{case.source} blood", blood, case.masks[BLOOD])
        else:
            self.scores[f"{case.source} without: infarct reported"].append(not analysis or bool(findings(infarcts)))
            self.scores[f"{case.source} without: blood reported"].append(bool(findings(blood)))
            self._confidences("infarct", infarcts, np.zeros(case.volume.voxels.shape, bool), tuning.INFARCT)

    def _infarct(self, case, infarcts, evidence):
        truth = case.masks[RECENT]
        score = self.dice_of[case.name] = self._outlines(case.source, infarcts, truth)
        self.scores[f"{case.source}: Dice after three actions"].append(
            review(evidence, infarcts, truth) if evidence else 0
        )
        if case.source == "teknofest":
            area = truth.sum() * np.prod(case.volume.geometry.pixel_mm)
            self.scores[f"teknofest: Dice {next(size for size, most in SIZES_MM2.items() if area < most)}"].append(
                score
            )
            self._confidences("infarct", infarcts, truth, tuning.INFARCT)
            self.ages.update(lesion.age for lesion in findings(infarcts) if _is_real(lesion, truth))

    def _outlines(self, title, lesions, truth):
        lower, outline, upper = (
            marked(truth.shape, dict.fromkeys(findings(lesions), cut)) for cut in (SURE, OUTLINE, POSSIBLE)
        )
        score = dice(outline, truth)
        self.scores[f"{title}: Dice"].append(score)
        self.scores[f"{title}: found"].append(score > FOUND_FROM)
        if score > FOUND_FROM:
            self.scores[f"{title}: true area in range"].append(lower.sum() <= truth.sum() <= upper.sum())
        return score

    def _head(self, case, infarcts, blood, analysis):
        bled = case.known[:, BLOOD] == Known.PRESENT
        if BLOOD in case.masks:
            bled = case.masks[BLOOD].any(axis=(1, 2))
        marked_slices = np.broadcast_to(bled[:, None, None], case.volume.voxels.shape)
        self._confidences("blood", blood, marked_slices, tuning.BLOOD)
        if bled.any():
            self.scores["heads with a bleed: found"].append(
                any(_is_real(each, marked_slices) for each in findings(blood))
            )
            self.scores["heads with a bleed: infarct reported"].append(bool(findings(infarcts)))
        else:
            self.scores["heads without: blood reported"].append(not analysis or bool(findings(blood)))
            self.scores["heads without: infarct reported"].append(
                not analysis or not analysis.assessable or bool(findings(infarcts))
            )

    def _confidences(self, kind, lesions, truth, tuned):
        for lesion in lesions:
            word = confidence_of(lesion.strength, tuned) if lesion.strength >= 1 else "weak"
            self.scores[f"{kind} that is real, of {word}"].append(_is_real(lesion, truth))

    def show(self):
        for title, scores in sorted(self.scores.items()):
            counted = isinstance(scores[0], bool | np.bool_)
            print(
                f"{title}: {np.mean(scores):.3f}",
                f"({sum(scores)} of {len(scores)})" if counted else f"({len(scores)})",
            )
        print("Ages suggested for acute infarcts:", dict(self.ages))
        print("Worst:", *sorted(self.dice_of, key=self.dice_of.get)[:20])


def _is_real(lesion, truth):
    """A quarter of it lies in the truth, or it holds half of the truth."""
    shared = np.count_nonzero(truth[lesion.box] & (lesion.grades >= OUTLINE))
    return bool(shared > 0 and (4 * shared >= np.count_nonzero(lesion.grades >= OUTLINE) or 2 * shared >= truth.sum()))


def main(weights):
    of_fold = dict(enumerate(weights, 1)) or {TEST_FOLD: ""}
    tally = Tally()
    for case in training_cases(FOLDER):
        if case.fold in of_fold:
            tally.add(case, CtSettings(weights=of_fold[case.fold]))
    tally.show()
    if not weights:
        others = Tally()
        for case in single_slices(FOLDER / "ct-slices"):
            others.add(case, CtSettings())
        others.show()


if __name__ == "__main__":
    main(sys.argv[1:])

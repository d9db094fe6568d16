"""Print how lesions inserted into two healthy scans are found and measured: see docs/accuracy.md."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from medclust_gui.ct.lesion import OUTLINE, POSSIBLE, SURE
from medclust_gui.formats.scans import read_scan
from tests.ct.finder.inserted_lesions import TERRITORIES, Host
from tests.ct.finder.simulated_expert import marked
from tests.ct.heads import analyse, dice
from tests.real_data import FOLDER

HOSTS = ("cq500-0", "cq500-295")
SIZES_ML = (5, 10, 25, 60, 150)
CONTRASTS_HU = (3, 6, 10, 15)
AS_DARK_AS_FLUID_HU = 25
BRIGHTER_HU = (8, 15, 40)  # these must give no finding on the other side


@dataclass(frozen=True)
class Trial:
    territory: str
    size_ml: float
    contrast_hu: float
    found: bool
    error: float  # of the volume, as a share of the true one
    within_range: bool
    false_findings: int


def attempt(host, territory, size_ml, contrast_hu, random):
    truth = host.region(TERRITORIES[territory], random.choice(["left", "right"]), size_ml, random)
    analysis = analyse(host.darkened(truth, contrast_hu))
    findings = [lesion for lesion in analysis.infarcts if lesion.strength >= 1]
    hits = [lesion for lesion in findings if dice(marked(truth.shape, {lesion: OUTLINE}), truth) > 0.1]
    millilitres = analysis.geometry.millilitres
    lower, volume, upper = (
        millilitres(marked(truth.shape, dict.fromkeys(hits, cut))) for cut in (SURE, OUTLINE, POSSIBLE)
    )
    true = millilitres(truth)
    measures = bool(hits), abs(volume / true - 1), lower <= true <= upper, len(findings) - len(hits)
    return Trial(territory, size_ml, contrast_hu, *measures)


def run_trials():
    random = np.random.default_rng(0)
    for name in HOSTS:
        volume = read_scan(FOLDER / "ct" / name).volume
        plain = analyse(volume)
        host = Host(volume, plain.brain_mask(), plain.midline)
        for territory, size, contrast in product(TERRITORIES, SIZES_ML, (*CONTRASTS_HU, AS_DARK_AS_FLUID_HU)):
            if size <= TERRITORIES[territory].largest_ml:
                yield attempt(host, territory, size, contrast, random)
        for territory, hu in product(TERRITORIES, BRIGHTER_HU):
            yield attempt(host, territory, 25, -hu, random)


def summary(trials):
    hits = [trial for trial in trials if trial.found]
    error = f", {np.median([hit.error for hit in hits]):.0%}" if hits else ""
    return f"{len(hits)} of {len(trials)}{error}"


def main():
    trials = list(run_trials())
    contrasts = (*CONTRASTS_HU, AS_DARK_AS_FLUID_HU)
    print("| Size |", " | ".join(f"{contrast} HU" for contrast in contrasts), "|\n|--:" + "|--:" * len(contrasts) + "|")
    for size in SIZES_ML:
        cells = (summary([one for one in trials if (one.size_ml, one.contrast_hu) == (size, hu)]) for hu in contrasts)
        print(f"| {size} mL |", " | ".join(cells), "|")
    clear = [trial for trial in trials if trial.size_ml >= 10 and trial.contrast_hu in CONTRASTS_HU[1:]]
    print("\nFrom 10 mL, 6 to 15 HU:", summary(clear))
    print(f"True volume within the range: {np.mean([trial.within_range for trial in clear if trial.found]):.0%}")
    for territory in TERRITORIES:
        print(f"  {territory}:", summary([trial for trial in clear if trial.territory == territory]))
    for contrast in (*contrasts, *(-hu for hu in BRIGHTER_HU)):
        others = [trial.false_findings > 0 for trial in trials if trial.contrast_hu == contrast]
        print(f"Scans with a finding elsewhere, {-contrast:+} HU: {sum(others)} of {len(others)}")


if __name__ == "__main__":
    main()

"""Print what is found in whole scans that are moved, resliced or altered: see docs/accuracy.md."""

from functools import partial

import numpy as np

from medclust_gui.formats.scans import read_scan
from tests.ct import variants
from tests.ct.heads import analyse
from tests.real_data import FOLDER

SCANS = ("ge-tilted", "cq500-0", "cq500-295")


def changes(plain):
    brain = plain.brain_mask()
    widest = int(np.argmax(brain.sum(axis=(1, 2))))
    return {
        "As scanned": lambda volume: volume,
        "Mirrored": variants.mirrored,
        "3 HU brighter": partial(variants.brighter, hu=3),
        "5 HU more noise": partial(variants.noisier, hu=5),
        **{f"Turned {degrees}°": partial(variants.turned, degrees=degrees) for degrees in (15, -15, 50, -50)},
        **{f"Rolled {degrees}°": partial(variants.rolled, degrees=degrees) for degrees in (15, -15, 30, -50)},
        "0.5 mm slices": partial(variants.resliced, step_mm=0.5),
        "10 mm slices": partial(variants.resliced, step_mm=10),
        "Five slices": partial(variants.part, slices=slice(widest - 2, widest + 3)),
        "Upper half": partial(variants.part, slices=slice(widest, None)),
        "Lower half": partial(variants.part, slices=slice(widest)),
        "15 mm outside the picture": partial(variants.cut_by_the_edge, brain=brain, millimetres=15),
        "Skull stripped": partial(variants.stripped, brain=brain),
        "Skull defect": partial(variants.with_skull_defect, brain=brain),
        "One ventricle 6 mm wider": partial(
            variants.with_wider_ventricle, brain=brain, midline=plain.midline, millimetres=3
        ),
    }


def describe(analysis):
    if not analysis.assessable:
        return "not assessable"
    return ", ".join(f"{side} {millilitres:.0f} mL" for side, millilitres in variants.findings(analysis)) or "none"


def main():
    columns = []
    for name in SCANS:
        volume = read_scan(FOLDER / "ct" / name).volume
        columns.append({title: describe(analyse(change(volume))) for title, change in changes(analyse(volume)).items()})
    print("| Change |", " | ".join(SCANS), "|\n|---|---|---|---|")
    for title in columns[0]:
        print(f"| {title} |", " | ".join(column[title] for column in columns), "|")


if __name__ == "__main__":
    main()

"""A site's own signed reviews as cases. What the reader signed is taken for the whole truth."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from medclust_gui import UserError, open_study
from medclust_gui.ct import lesion
from medclust_gui.ct.reading.extent import OUTLINED
from medclust_gui.workflows.ct.results import counted_findings
from medclust_gui.workflows.ct.source import CtStudy
from training.cases import BLOOD, IN_EVERY_RUN, OLD, RECENT, Case, Known


def signed_cases(folder: Path) -> Iterator[Case]:
    paths = sorted(folder.rglob("*.medclust"))
    if not paths:
        raise UserError(f"{folder}: it holds no .medclust project.")
    for number, path in enumerate(paths):
        try:
            study = open_study(path, "ct")
        except UserError as error:
            print(f"Left out: {error}", file=sys.stderr)
            continue
        if study.state.signature is None or not study.run.prepared.assessable:
            print(f"Left out: {path}: it is not signed, or could not be assessed.", file=sys.stderr)
            continue
        yield _case(study, f"project-{number}")  # a saved cache then names no patient


def _case(study: CtStudy, name: str) -> Case:
    volume, analysis = study.source.volume, study.run.prepared
    masks = {number: np.zeros(volume.voxels.shape, bool) for number in (RECENT, OLD, BLOOD)}
    for listed in (*counted_findings(study, blood=True), *counted_findings(study, blood=False)):
        number = BLOOD if listed.finding.blood else OLD if listed.age == lesion.OLD else RECENT
        masks[number][listed.extent.box] |= listed.extent.levels >= OUTLINED
    known = np.full((len(volume.voxels), 3), Known.OUTLINED)
    return Case(name, name, "site", IN_EVERY_RUN, volume, known, masks, analysis.brain_mask(), analysis.midline)

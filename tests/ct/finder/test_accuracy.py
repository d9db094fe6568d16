"""Holds the finder to what docs/accuracy.md says of it on public scans."""

import numpy as np
import pytest

from medclust_gui.formats.scans import read_scan
from tests.benchmarks.infarct_inserted import attempt
from tests.benchmarks.infarct_variants import changes
from tests.ct import variants
from tests.ct.finder.inserted_lesions import TERRITORIES, Host
from tests.ct.finder.simulated_expert import findings_mask
from tests.ct.heads import analyse, dice
from training.cases import RECENT
from training.public_data import single_slices


def test_agreement_with_the_published_masks(real_data):
    scores = {"aisd": [], "cpaisd": [], "cq500": []}
    for case in single_slices(real_data / "ct-slices"):
        found = findings_mask(case.volume.voxels.shape, analyse(case.volume).infarcts)
        scores[case.source].append(dice(found, case.masks[RECENT]) if case.masks else found.any())
    assert np.mean(scores["aisd"]) > 0.45
    assert np.mean(scores["cpaisd"]) > 0.18
    assert np.mean(scores["cq500"]) <= 0.1


@pytest.mark.parametrize(
    ("name", "sides"), [("cq500-0", []), ("cq500-295", []), ("cq500-1", []), ("ge-tilted", ["left"])]
)
def test_whole_scans(real_data, name, sides):
    analysis = analyse(read_scan(real_data / "ct" / name).volume)
    assert analysis.assessable
    assert [side for side, _ in variants.findings(analysis)] == sides


def test_a_temporal_infarct_does_not_run_on_into_the_streaks_of_the_posterior_fossa(real_data):
    volume = read_scan(real_data / "ct" / "ge-tilted").volume
    found = findings_mask(volume.voxels.shape, analyse(volume).infarcts)
    behind_the_petrous_ridge = np.s_[:10, 272:]
    assert found[15].any()
    assert not found[behind_the_petrous_ridge].any()


def test_a_lesion_inserted_in_each_territory(real_data):
    volume = read_scan(real_data / "ct" / "cq500-0").volume
    plain = analyse(volume)
    host, random = Host(volume, plain.brain_mask(), plain.midline), np.random.default_rng(1)
    trials = [attempt(host, territory, 20, 9, random) for territory in TERRITORIES]
    assert all(trial.found and trial.within_range and not trial.false_findings for trial in trials)
    assert np.median([trial.error for trial in trials]) < 0.2


@pytest.mark.parametrize("change", ["Rolled 30°", "15 mm outside the picture"])
def test_a_side_that_is_out_of_view_makes_no_infarct(real_data, change):
    volume = read_scan(real_data / "ct" / "cq500-0").volume
    assert variants.findings(analyse(changes(analyse(volume))[change](volume))) == []

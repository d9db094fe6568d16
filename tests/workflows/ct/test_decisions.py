from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from medclust_gui.ct.labels import FIRST_FREE_LABEL, Label
from medclust_gui.ct.reading.edits import Gauge, Measurement, Verdict
from medclust_gui.ct.symmetry.midline import DrawnMidline
from medclust_gui.jobs.errors import UserError
from medclust_gui.review.history import History
from medclust_gui.workflows.ct import decisions, narrative
from medclust_gui.workflows.ct.results import counted_findings, findings_of, sizes_by_name
from tests.ct.heads import dice
from tests.workflows.ct.cases import SIZE, SLICES, accepted, analysed, first, phantom, square

MIDDLE = SIZE // 2


def test_the_finding_is_the_true_infarct_on_the_patients_left(study):
    assert dice(study.labels == Label.INFARCT, phantom().truth == Label.INFARCT) > 0.7
    assert first(study).side == "left"
    assert np.argwhere(study.labels == Label.INFARCT)[:, 2].mean() > MIDDLE


def test_a_rejected_finding_goes_back_to_the_tissues(study):
    rejected = decisions.judge(study, first(study).finding, Verdict.REJECTED)
    was_infarct = study.labels == Label.INFARCT
    assert set(np.unique(rejected.labels[was_infarct])) <= {
        Label.CSF,
        Label.WHITE_MATTER,
        Label.GREY_MATTER,
        Label.HYPERDENSE,
    }
    assert np.array_equal(rejected.labels[~was_infarct], study.labels[~was_infarct])
    assert "normal" not in narrative.dictation_text(rejected).lower()


def test_a_study_keeps_its_findings_while_another_moment_is_worked_on(study):
    listed = findings_of(study)

    findings_of(decisions.resize(study, listed[0].finding, 60))
    assert findings_of(study) is listed


def test_the_slider_only_ever_grows_or_shrinks(study):
    masks = [
        decisions.resize(study, first(study).finding, cut).labels == Label.INFARCT for cut in (230, 180, 128, 60, 5)
    ]
    for smaller, larger in pairwise(masks):
        assert not (smaller & ~larger).any()
        assert larger.sum() > smaller.sum()


def test_a_click_grows_a_missed_lesion(study):
    truth = phantom().truth == Label.INFARCT
    missed = decisions.judge(study, first(study).finding, Verdict.REJECTED)
    grown = decisions.add_finding(missed, *decisions.grown_lesion(missed, first(study).extent.centre))
    assert dice(grown.labels == Label.INFARCT, truth) > 0.6
    with pytest.raises(UserError, match="inside the brain"):
        decisions.grown_lesion(study, (7, 1, 1))


def test_a_drawn_finding_has_its_exact_volume_and_side(study):
    drawn = decisions.draw_finding(study, square(7, MIDDLE, MIDDLE - 30))
    (mine,) = [each for each in findings_of(drawn) if each.finding.by_reader]
    assert mine.side == "right"
    assert (mine.volume_ml, *mine.range_ml) == pytest.approx([36 * (230 / SIZE) ** 2 * 10 / 1000] * 3, rel=1e-3)


def test_a_finding_across_the_midline_is_not_worded_as_one_sided(study):
    row, column = np.rint(study.run.prepared.midline.centres[7]).astype(int)
    drawn = decisions.draw_finding(study, square(7, row - 3, column - 3, side=7), blood=True)
    assert narrative.finding_lines(drawn)[0].startswith("Blood, in the midline, ")


def test_paint_names_voxels_and_the_eraser_hands_them_back(study):
    painted = decisions.paint_tissue(study, "Tumour", square(7, MIDDLE, MIDDLE - 30))
    assert (painted.labels == FIRST_FREE_LABEL).sum() == 36
    erased = decisions.paint_tissue(painted, "Tumour", square(7, MIDDLE, MIDDLE - 30, inside=False))
    assert np.array_equal(erased.labels, study.labels)


def test_no_cluster_can_pass_for_the_infarct(study):
    with pytest.raises(UserError, match="kept for the findings"):
        study.named({0: " infarct "})


@pytest.mark.parametrize("change", [{"algorithm": "hcm"}, {"clusters": 6}, {"strength": 2.0}, {"denoiser": "soft"}])
def test_a_new_run_keeps_the_readers_edits(study, change):
    edited = decisions.paint_finding(accepted(study), first(accepted(study)).finding, square(7, MIDDLE, MIDDLE + 8))
    edited = decisions.paint_tissue(edited, "Tumour", square(7, MIDDLE, MIDDLE - 30))
    again = edited.with_settings(**change).analysed()
    for label in (Label.INFARCT, FIRST_FREE_LABEL):
        assert np.array_equal(again.labels == label, edited.labels == label)
    assert not again.kind.undecided(again)


def test_a_name_follows_its_voxels_to_another_denoiser(study):
    named = study.named({2: "Cortex"})
    again = named.with_settings(strength=1.3).analysed()
    assert again.run.prepared is not study.run.prepared
    assert [(each.name, each.confirmed) for each in again.partition.clusters][2] == ("Cortex", True)
    assert dice(again.labels == FIRST_FREE_LABEL, named.labels == FIRST_FREE_LABEL) > 0.9


def test_corrections_reach_the_analysis(study):
    line = DrawnMidline(7, (20.0, MIDDLE - 5.0), (140.0, MIDDLE + 5.0))
    hole = square(7, MIDDLE, MIDDLE - 30, inside=False)
    corrected = decisions.paint_brain(decisions.draw_midline(study, line), hole).analysed()
    assert corrected.run.prepared.midline.turns[7] == pytest.approx(np.degrees(np.arctan2(10, 120)), abs=0.1)
    assert (corrected.labels[7, MIDDLE : MIDDLE + 6, MIDDLE - 30 : MIDDLE - 24] == Label.OTHER).all()


def test_measurements_agree_with_the_geometry_and_the_voxels(study):
    volume = study.source.volume
    assert Measurement(Gauge.RULER, 7, (10, 10), (40, 50)).in_words(volume) == f"{50 * 230 / SIZE:.1f} mm"
    five = volume.voxels[7][[80, 79, 81, 80, 80], [60, 60, 60, 59, 61]]
    assert (
        Measurement(Gauge.ROI, 7, (80, 60), (80, 61.2))
        .in_words(volume)
        .startswith(f"{five.mean():.1f} ± {five.std():.1f} HU")
    )


def test_signing_needs_every_finding_decided_and_an_edit_ends_it(study):
    with pytest.raises(UserError, match="Still open: 1"):
        study.signed("A reader")
    with pytest.raises(UserError, match="name"):
        accepted(study).signed("  ")
    signed = accepted(study).signed("A reader", "Seen.")
    signature = signed.state.signature
    assert (signature.reviewer, signature.comment, signature.input_sha256) == ("A reader", "Seen.", study.origin.sha256)
    assert signature.settings["Clusters"] == "3"
    for edited in (
        signed.named({0: "Fluid"}),
        signed.with_settings(clusters=4),
        decisions.write(signed, impression="Stroke."),
        decisions.toggle_key_slice(signed, 3),
    ):
        assert edited.status.startswith("DRAFT")
    with pytest.raises(UserError, match="present settings"):
        signed.with_settings(clusters=4).signed("A reader")


def test_contrast_gives_no_findings_unless_the_user_insists(tmp_path):
    study = analysed(tmp_path, ContrastBolusAgent="Iohexol")
    assert not findings_of(study)
    assert "could not be assessed" in study.kind.headline(study).text
    insisted = study.with_settings(force_findings=True).analysed()
    assert first(insisted).side == "left"
    assert "contrast" in insisted.kind.headline(insisted).text


def test_whole_image_mode_brings_its_own_number_of_clusters(study):
    assert study.with_settings(whole_image=True).state.settings.clusters == 5
    assert study.with_settings(whole_image=True, clusters=3).state.settings.clusters == 3


strokes = st.builds(
    square, st.integers(0, SLICES - 1), st.integers(30, 120), st.integers(30, 120), st.integers(1, 30), st.booleans()
)
EDITS = {
    "accept": lambda study, finding, cluster, stroke: decisions.judge(study, finding, Verdict.ACCEPTED),
    "reject": lambda study, finding, cluster, stroke: decisions.judge(study, finding, Verdict.REJECTED),
    "resize": lambda study, finding, cluster, stroke: decisions.resize(study, finding, 2 * stroke.corner[0]),
    "paint": lambda study, finding, cluster, stroke: decisions.paint_finding(study, finding, stroke),
    "infarct": lambda study, finding, cluster, stroke: decisions.draw_finding(study, stroke),
    "blood": lambda study, finding, cluster, stroke: decisions.draw_finding(study, stroke, blood=True),
    "tissue": lambda study, finding, cluster, stroke: decisions.paint_tissue(study, "CSF", stroke),
    "name": lambda study, finding, cluster, stroke: study.named({cluster: "Oedema"}),
    "split": lambda study, finding, cluster, stroke: study.split(cluster),
    "merge": lambda study, finding, cluster, stroke: study.merged([0, cluster]) if cluster else study,
    "rerun": lambda study, finding, cluster, stroke: study.with_settings(clusters=2 + stroke.index % 4).analysed(),
}


@given(steps=st.lists(st.tuples(st.sampled_from(list(EDITS)), st.integers(0, 99), strokes), max_size=8))
def test_any_edits_add_up_and_undo_to_the_start(study, steps):
    history, seen = History(study.state), [study.labels]
    for name, pick, stroke in steps:
        now = study.at(history.state)
        findings = findings_of(now)
        now = EDITS[name](now, findings[pick % len(findings)].finding, pick % len(now.partition.clusters), stroke)
        history.push(name, now.state)
        seen.append(now.labels)
        sizes = sizes_by_name(now)
        assert sizes["Infarct"] == pytest.approx(sum(each.volume_ml for each in counted_findings(now, blood=False)))
        assert all(each.range_ml[0] <= each.volume_ml <= each.range_ml[1] for each in findings_of(now))
        listed = now.kind.cluster_facts(now)["mL"]
        for tissue in {cluster.name for cluster in now.partition.clusters}:
            in_panel = sum(
                size for size, each in zip(listed, now.partition.clusters, strict=True) if each.name == tissue
            )
            assert in_panel == pytest.approx(sizes[tissue], abs=1e-6)
    for labels in reversed(seen[:-1]):
        history.undo()
        assert np.array_equal(study.at(history.state).labels, labels)
    assert history.state is study.state
    for _ in steps:
        history.redo()
    assert np.array_equal(study.at(history.state).labels, seen[-1])


def test_two_clusters_of_one_name_that_no_longer_fit_make_one_note(study):
    coarser = study.named({1: "Tissue", 2: "Tissue"}).with_settings(clusters=1).analysed()
    assert len(coarser.partition.misfits) == 2
    assert sum("no longer fits" in note for note in coarser.notes) == 1

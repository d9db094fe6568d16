"""A class within a tissue arrives in the next head by its place as well as its density."""

from dataclasses import replace

import numpy as np
import pydicom
import pytest
from scipy import ndimage

from medclust_gui import export_study, like, open_study, save_scheme, save_study, segment_ct
from medclust_gui.ct.labels import FIRST_FREE_LABEL, Label
from medclust_gui.ct.phantom.head import make_phantom
from medclust_gui.ct.reading.strokes import stroke_of
from medclust_gui.workflows.ct.decisions import paint_tissue
from medclust_gui.workflows.ct.results import label_colours, label_map_of
from tests.exported import read_rows
from tests.formats.ct.dicom_builder import write_series
from tests.workflows.taught_cases import head_with_patches

NAME = "Leukoaraiosis"


def dice(first, second):
    return 2 * (first & second).sum() / (first.sum() + second.sum())


def place_of(study):
    return [each.name for each in study.partition.clusters].index(NAME)


def painted(study, name, voxels):
    for index in np.flatnonzero(voxels.any(axis=(1, 2))):
        study = paint_tissue(study, name, stroke_of(int(index), voxels[index], True))
    return study


@pytest.fixture(scope="module")
def example():
    volume, front, _ = head_with_patches(0)
    return painted(segment_ct(volume).study, NAME, front)


@pytest.fixture(scope="module")
def following(example, tmp_path_factory):
    """The next head, taught through a scheme, with its frontal patches and those of the same density at the back."""
    folder = tmp_path_factory.mktemp("following")
    volume, front, back = head_with_patches(1)
    save_scheme(folder / "names.medscheme", example)
    return segment_ct(write_series(volume, folder / "head"), like=folder / "names.medscheme").study, front, back


def test_it_arrives_in_its_place_and_not_wherever_its_density_is(following):
    study, front, back = following
    found, plain = study.labels == FIRST_FREE_LABEL, segment_ct(study.source.volume).labels
    assert dice(found, front) > 0.7
    assert not (found & back).any()
    assert np.array_equal(study.labels[~found], plain[~found])
    cluster = study.partition.clusters[place_of(study)]
    assert not cluster.confirmed and 0.4 < cluster.fit < 1
    assert cluster.size == pytest.approx(found.sum(axis=(1, 2)) @ study.source.volume.geometry.voxel_ml)


def test_a_head_without_it_gets_none(example):
    taught = segment_ct(head_with_patches(2, darker_hu=0)[0], like=example)
    assert NAME not in taught.label_names.values()


def test_a_split_off_cluster_arrives_on_patches_and_not_on_rims(following):
    def darker_half(volume):
        study = segment_ct(volume).study.split(1)
        return study.named({int(np.argsort(study.kind.cluster_facts(study)["HU"])[1]): NAME})

    example, (study, front, back) = darker_half(head_with_patches(0)[0]), following
    assert (segment_ct(study.source.volume, like=example).labels == FIRST_FREE_LABEL)[front | back].mean() > 0.7
    infarcted = make_phantom("fresh", slices=14, size=160).volume
    by_density, taught = darker_half(infarcted).labels, segment_ct(infarcted, like=example).labels
    rim = ndimage.binary_dilation(taught == Label.INFARCT, np.ones((1, 3, 3)))
    assert (by_density[rim] == FIRST_FREE_LABEL).sum() > 100
    assert (taught[rim] == FIRST_FREE_LABEL).sum() == 0


def test_another_word_for_a_tissue_takes_all_of_it(following):
    first = segment_ct(head_with_patches(0)[0]).study.named({0: "Liquor"})
    volume = following[0].source.volume
    assert np.array_equal(segment_ct(volume, like=first).labels == 8, segment_ct(volume).labels == Label.CSF)


def test_once_confirmed_it_keeps_its_voxels_whatever_is_run_later(following, tmp_path):
    study = following[0]
    found = study.labels == FIRST_FREE_LABEL
    save_study(study.named({place_of(study): NAME}).taught(None), tmp_path / "head.medclust")
    again = open_study(tmp_path / "head.medclust").with_settings(clusters=4, denoiser="none").analysed()
    assert dice(again.labels == FIRST_FREE_LABEL, found) > 0.999


def test_it_keeps_its_colour_whichever_label_it_gets(example, following):
    first = example.edited(paints=(replace(example.state.edits.paints[0], name="Speck"), *example.state.edits.paints))
    taught = like(following[0].taught(None), first).analysed()
    colours = [
        {name: label_colours(each)[label] for label, name in label_map_of(each).label_names.items()}
        for each in (first, taught)
    ]
    assert list(colours[0]).index(NAME) != list(colours[1]).index(NAME)
    assert colours[0][NAME] == colours[1][NAME]


def test_no_export_passes_the_suggestion_off_as_confirmed(following, tmp_path):
    study = following[0]
    for each, title, naming in ((study, f"{NAME} ?", "suggested"), (study.all_confirmed(), NAME, "confirmed")):
        folder = export_study(each, tmp_path / naming, seg=True)
        assert title in [segment.SegmentLabel for segment in pydicom.dcmread(folder / "seg.dcm").SegmentSequence]
        assert {row["name"]: row["name_is"] for row in read_rows(folder / "volumes.csv")}[NAME] == naming
        assert any(NAME in line for line in each.kind.suggestions(each)) == (naming == "suggested")

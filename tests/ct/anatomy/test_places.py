import pytest

from medclust_gui.ct.anatomy import structures
from medclust_gui.ct.anatomy.names import RIGHT, Space
from medclust_gui.ct.anatomy.places import blood_place, infarct_place
from medclust_gui.ct.labels import Label
from tests.ct.anatomy.fitted_heads import anatomy_of, cells, drawn, fit, lump
from tests.ct.heads import depth_mm, intracranial, millimetres, painted, phantom


@pytest.mark.parametrize(
    ("place", "territory", "words"),
    [
        ((56, -4, 10, 11), "MCA", "M2"),
        ((46, -12, 34, 9), "MCA", "M5"),
        ((25, 2, 3, 5), "Deep perforators", "lentiform nucleus"),
        ((12, -19, 7, 6), "Deep perforators", "thalamus"),
        ((8, 10, 52, 8), "ACA", "frontal lobe"),
        ((14, -88, 2, 11), "PCA", "occipital lobe"),
        ((28, -64, -38, 10), "Cerebellum", "cerebellum"),
        ((5, -27, -32, 6), "Brainstem", "brainstem"),
    ],
)
def test_an_infarcts_place(place, territory, words):
    found = infarct_place(anatomy_of(), cells(lump(*place)))
    assert (found.territory, found.words) == (territory, words)


def test_an_infarct_that_only_clips_a_region_is_named_by_its_lobe():
    found = infarct_place(anatomy_of(), cells(lump(48, -8, -24, 18) | lump(25, 2, 3, 11)))
    assert found.words.startswith("temporal lobe") and "lentiform nucleus" in found.words


def test_what_lies_outside_the_brain_has_no_place():
    outside = cells(depth_mm(~intracranial(phantom().truth), phantom().volume) > 4)
    assert infarct_place(anatomy_of(), outside) is blood_place(anatomy_of(), outside) is None


def under_the_skull(half_length_mm, thickness_mm, height_mm=35):
    head = phantom()
    z, y, x = millimetres(head.volume)
    depth = depth_mm(intracranial(head.truth), head.volume)
    return (depth > 0) & (x > 15) & (z > 0) & (z < height_mm) & (depth < thickness_mm * (1 - (y / half_length_mm) ** 2))


def ventricle():
    return drawn(structures.VENTRICLE_BODY, structures.ATRIUM) & (phantom().truth == Label.CSF)


@pytest.mark.parametrize(
    ("blood", "compartments"),
    [
        (lambda: lump(26, 0, 4, 12), ("parenchymal",)),
        (lambda: lump(44, 28, 24, 16), ("parenchymal",)),
        (lambda: under_the_skull(75, 9), ("subdural",)),
        (lambda: under_the_skull(28, 17), ("epidural",)),
        (lambda: under_the_skull(20, 12, height_mm=6), ("extra-axial",)),
        (lambda: under_the_skull(30, 6), ("extra-axial",)),
        (lambda: drawn(structures.SUPRASELLAR_CISTERN, *structures.SYLVIAN_FISSURE), ("subarachnoid",)),
        (ventricle, ("ventricular",)),
        (lambda: ventricle() | lump(32, -10, 24, 18), ("parenchymal", "ventricular")),
    ],
)
def test_bloods_compartments(blood, compartments):
    mask = blood() & intracranial(phantom().truth)
    anatomy = fit(painted(phantom().volume, mask, 65))
    found = blood_place(anatomy, cells(mask, anatomy=anatomy))
    assert (found.compartments, found.normal) == (compartments, "")


@pytest.mark.parametrize(("both", "words"), [(False, "lateral ventricle"), (True, "both lateral ventricles")])
def test_blood_in_one_lateral_ventricle_or_in_both(both, words):
    anatomy = anatomy_of()
    filled = (anatomy.spaces == Space.LATERAL_VENTRICLE) & (both | (anatomy.lobes > RIGHT))
    assert blood_place(anatomy, filled).words == words


@pytest.mark.parametrize(
    ("place", "normal"),
    [
        ((0, -33, 3, 4), "pineal gland"),
        ((26, -39, 9, 4), "choroid plexus"),
        ((0, 10, 52, 4), "falx"),
        ((0, -94, 16, 5), "venous sinus"),
        ((40, 10, 30, 4), ""),
    ],
)
def test_what_is_normally_dense(place, normal):
    anatomy = fit(painted(phantom().volume, lump(*place), 70))
    assert blood_place(anatomy, cells(lump(*place), anatomy)).normal == normal


def test_a_large_clot_is_not_put_down_to_the_falx():
    assert not blood_place(anatomy_of(), cells(lump(0, 10, 52, 14))).normal

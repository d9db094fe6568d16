"""Where a finding lies, in a radiologist's words."""

from dataclasses import dataclass

import numpy as np

from medclust_gui.ct.anatomy.compartments import Compartment, sort_blood
from medclust_gui.ct.anatomy.fitted import Anatomy
from medclust_gui.ct.anatomy.names import RIGHT, Lobe, Region, Space, Territory
from medclust_gui.ct.anatomy.normally_dense import NORMALLY_DENSE, normal_space

REGION_WORDS = {Region.C: "caudate", Region.L: "lentiform nucleus", Region.IC: "internal capsule", Region.I: "insula"}
CORTICAL_LOBES = (Lobe.FRONTAL, Lobe.PARIETAL, Lobe.TEMPORAL, Lobe.OCCIPITAL)
WORTH_NAMING = 0.15  # of the finding
INVOLVED = 0.25  # of a region
MOSTLY = 0.7
LEAST_CAST = 0.03  # of ventricular blood; the third ventricle is small
LARGEST_PERFORATOR_ML, LARGEST_WATERSHED_ML, WATERSHED_SHARE = 4.0, 25.0, 0.35


@dataclass(frozen=True)
class Place:
    words: str  # the structures, without side or territory
    territory: str = ""  # of an infarct
    compartments: tuple[str, ...] = ()  # of blood, the largest first
    normal: str = ""  # what is normally dense in this place, if the blood could be just that

    @property
    def compartment(self) -> str:
        return self.compartments[0] if self.compartments else ""


def infarct_place(anatomy: Anatomy, cells: np.ndarray) -> Place | None:
    """None if none of the bool cells lies in the brain."""
    territories, lobes = (_either_side(anatomy, labels, cells) for labels in (anatomy.territories, anatomy.lobes))
    territories[Territory.LATERAL_VENTRICLE] = 0
    size_ml = territories.sum()
    if not size_ml:
        return None
    first, second = (Territory(value + 1) for value in np.argsort(-territories[1:6], kind="stable")[:2])
    if first == Territory.VERTEBROBASILAR:
        return Place(
            _lobe_words(lobes), "Brainstem" if lobes[Lobe.BRAINSTEM] > lobes[Lobe.CEREBELLUM] else "Cerebellum"
        )
    words = _mca_words(anatomy, cells, lobes) if first == Territory.MCA else _lobe_words(lobes)
    if size_ml < LARGEST_PERFORATOR_ML and lobes[[Lobe.BASAL_GANGLIA, Lobe.THALAMUS]].sum() > MOSTLY * size_ml:
        return Place(words, "Deep perforators")
    share = territories[second] / size_ml if second != Territory.VERTEBROBASILAR else 0
    if share > WATERSHED_SHARE and size_ml < LARGEST_WATERSHED_ML:
        return Place(_lobe_words(lobes), "Watershed")
    return Place(f"{words}, extending into the {second.name} territory" if share > WORTH_NAMING else words, first.name)


def blood_place(anatomy: Anatomy, cells: np.ndarray) -> Place | None:
    cells = cells & (anatomy.lobes > 0)
    if not cells.any():
        return None
    sorted_cells = sort_blood(anatomy, cells)
    compartments = [Compartment(value) for value in _largest_first(anatomy.millilitres(sorted_cells, cells), 0)]
    main = sorted_cells == compartments[0]
    spaces, lobes = anatomy.millilitres(anatomy.spaces, main), _either_side(anatomy, anatomy.lobes, main)
    names = tuple(each.word for each in compartments)
    space = normal_space(anatomy.millilitres(anatomy.spaces, cells))
    normal = NORMALLY_DENSE[space][0] if space else ""
    words = _blood_words(compartments[0], spaces, lobes)
    if _in_both_ventricles(anatomy, main):
        words = words.replace("lateral ventricle", "both lateral ventricles")
    return Place(words, compartments=names, normal=normal)


def _in_both_ventricles(anatomy: Anatomy, cells: np.ndarray) -> bool:
    """The maps' sides meet at the septum, wherever a shift has taken it."""
    lateral = cells & np.isin(anatomy.spaces, (Space.LATERAL_VENTRICLE, Space.CHOROID_PLEXUS))
    sizes = anatomy.millilitres(anatomy.lobes, lateral)
    return bool(min(sizes[: RIGHT + 1].sum(), sizes[RIGHT + 1 :].sum()) > WORTH_NAMING * sizes.sum())


def _blood_words(compartment: Compartment, spaces: np.ndarray, lobes: np.ndarray) -> str:
    if compartment == Compartment.PARENCHYMAL:
        return _lobe_words(lobes)
    spaces[Space.LATERAL_VENTRICLE] += spaces[Space.CHOROID_PLEXUS]
    named = {
        Compartment.VENTRICULAR: (Space.LATERAL_VENTRICLE, Space.THIRD_VENTRICLE, Space.FOURTH_VENTRICLE),
        Compartment.SUBARACHNOID: (Space.CISTERNS, Space.SYLVIAN_FISSURE),
        Compartment.SUBDURAL: (Space.FALX, Space.TENTORIUM),
    }.get(compartment, ())
    least = LEAST_CAST if compartment == Compartment.VENTRICULAR else 2 * WORTH_NAMING
    found = [Space(value).name for value in _largest_first(spaces, least) if value in named]
    if found:
        return ", ".join(found).lower().replace("_", " ").replace("sylvian", "Sylvian").replace("cis", "basal cis")
    over = [Lobe(value) for value in _largest_first(lobes, WORTH_NAMING)]
    if over[0] in (Lobe.CEREBELLUM, Lobe.BRAINSTEM):
        return "posterior fossa"
    return ", ".join(lobe.name.lower() for lobe in over if lobe in CORTICAL_LOBES)


def _either_side(anatomy: Anatomy, labels: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """The millilitres of `cells` with each value, whichever the side."""
    sizes = anatomy.millilitres(labels, cells)
    return np.r_[0, sizes[1 : RIGHT + 1] + sizes[RIGHT + 1 : 2 * RIGHT + 1]]


def _largest_first(sizes: np.ndarray, least_share: float) -> list[int]:
    return [value for value in np.argsort(-sizes, kind="stable").tolist() if sizes[value] > least_share * sizes.sum()]


def _lobe_words(lobes: np.ndarray) -> str:
    named = [Lobe(value) for value in _largest_first(lobes, min(WORTH_NAMING, 0.9 * lobes.max() / lobes.sum()))]
    return ", ".join(
        lobe.name.lower().replace("_", " ") + (" lobe" if lobe in CORTICAL_LOBES else "") for lobe in named
    )


def _mca_words(anatomy: Anatomy, cells: np.ndarray, lobes: np.ndarray) -> str:
    """The regions of ASPECTS that it involves, after its lobes if most of it lies outside those regions."""
    sizes = anatomy.millilitres(anatomy.regions, cells)
    involved = (sizes >= INVOLVED * anatomy.region_ml.clip(1e-6)) | (sizes > WORTH_NAMING * sizes.sum())
    words = [REGION_WORDS.get(each, each.name) for each in Region if involved[[each, each + RIGHT]].any()]
    if sizes[1:][involved[1:]].sum() < (1 - MOSTLY) * sizes.sum():
        words = [*_lobe_words(lobes).split(", "), *words]
    return ", ".join(dict.fromkeys(words))

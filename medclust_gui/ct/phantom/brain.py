"""The generated head's brain: the structures of `ct.anatomy`, set into its skull."""

from dataclasses import dataclass

from medclust_gui.ct.anatomy import structures
from medclust_gui.ct.anatomy.solids import Solid
from medclust_gui.ct.phantom.shapes import INFARCTS, Shape

SCALE = 0.96
COMMISSURE_Y_MM, COMMISSURE_Z_MM = -11.0, 3.0  # the origin of the head frame, in the generated head

Part = Shape | Solid


@dataclass(frozen=True, eq=False)
class Brain:
    cerebellum: Part
    cerebellar_white: Part
    brainstem: Part
    cisterns: tuple[Part, ...]
    sylvian_fissure: tuple[Part, ...]
    lateral_ventricle: tuple[Part, ...]
    third_ventricle: Part
    fourth_ventricle: Part
    deep_nuclei: tuple[Part, ...]
    calcium: tuple[Part, ...]
    infarcts: dict[str, Shape]  # by case
    septum_from_mm: float  # the height at which it begins
    push_mm: float  # how far a swollen infarct displaces it


def placed(solid: Solid) -> Solid:
    """From the head frame, whose y runs forwards, to the generated head, whose y runs backwards."""
    return Solid(SCALE * solid.heights + COMMISSURE_Z_MM, SCALE * solid.sections.conj() + 1j * COMMISSURE_Y_MM)


BRAIN = Brain(
    cerebellum=placed(structures.UNDER_TENTORIUM),
    cerebellar_white=placed(structures.CEREBELLAR_WHITE),
    brainstem=placed(structures.BRAINSTEM),
    cisterns=(placed(structures.SUPRASELLAR_CISTERN),),
    sylvian_fissure=tuple(placed(part.grown(-0.4)) for part in structures.SYLVIAN_FISSURE),
    lateral_ventricle=tuple(placed(part.grown(-0.5)) for part in structures.LATERAL_VENTRICLE),
    third_ventricle=placed(structures.THIRD_VENTRICLE),
    fourth_ventricle=placed(structures.FOURTH_VENTRICLE),
    deep_nuclei=tuple(map(placed, structures.DEEP_NUCLEI)),
    calcium=(placed(structures.PINEAL_GLAND.grown(-0.8)), placed(structures.CHOROID_GLOMUS.grown(-0.8))),
    infarcts=INFARCTS,
    septum_from_mm=11,
    push_mm=7.5,
)

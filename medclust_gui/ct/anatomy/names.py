"""The values of the anatomy's maps."""

from enum import IntEnum

RIGHT = 10  # added to a region or territory on the patient's right


class Region(IntEnum):
    """The ten regions of ASPECTS (Barber et al. 2000)."""

    C = 1
    L = 2
    IC = 3
    I = 4  # noqa: E741
    M1 = 5
    M2 = 6
    M3 = 7
    M4 = 8
    M5 = 9
    M6 = 10


class Territory(IntEnum):
    ACA = 1
    MCA = 2
    PCA = 3
    VERTEBROBASILAR = 4
    LATERAL_VENTRICLE = 5


class Lobe(IntEnum):
    FRONTAL = 1
    PARIETAL = 2
    TEMPORAL = 3
    OCCIPITAL = 4
    INSULA = 5
    BASAL_GANGLIA = 6
    THALAMUS = 7
    CEREBELLUM = 8
    BRAINSTEM = 9


class Space(IntEnum):
    """The fluid spaces and dural folds, with room around each for where it may lie in one patient."""

    BY_VENTRICLE = 1  # as far as an enlarged lateral ventricle reaches
    LATERAL_VENTRICLE = 2
    THIRD_VENTRICLE = 3
    FOURTH_VENTRICLE = 4
    CISTERNS = 5
    SYLVIAN_FISSURE = 6
    FALX = 7
    TENTORIUM = 8
    PINEAL_GLAND = 9
    DORSUM_SELLAE = 10
    CHOROID_PLEXUS = 11
    VENOUS_SINUS = 12
    GLOBUS_PALLIDUS = 13  # no space, but it calcifies


VENTRICLES = (Space.LATERAL_VENTRICLE, Space.THIRD_VENTRICLE, Space.FOURTH_VENTRICLE, Space.CHOROID_PLEXUS)


def on_side(value: int, side: str) -> int:
    return value + RIGHT if side == "right" else value

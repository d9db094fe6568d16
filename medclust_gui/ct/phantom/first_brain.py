"""The generated brain of version 0.1.0. Its demo projects store no voxels, and need this to open as signed."""

from medclust_gui.ct.phantom.brain import Brain
from medclust_gui.ct.phantom.shapes import INFARCTS, POSTERIOR_FOSSA, Shape

CEREBELLUM: Shape = (*POSTERIOR_FOSSA[:3], (-24, 0, 49, 53, 34, 0), (-12, 0, 48, 28, 24, 0), (0, 0, 42, 12, 12, 0))
CEREBELLAR_WHITE: Shape = ((-44, 16, 42, 5, 7, 0), (-33, 17, 37, 10, 18, -35), (-20, 13, 39, 6, 10, -30))
BRAINSTEM: Shape = (
    (-55, 1, 27, 5, 6, 0),
    (-43, 2, 22, 7, 9, 0),
    (-33, 4, 18, 12, 13, 0),
    (-20, 5, 17, 9, 13, 25),
    (-1, 7, 14, 7, 15, 32),
)
SUPRASELLAR_CISTERN: Shape = ((-25, 0, -6, 9, 6, 0), (-18, 6, -6, 5, 13, 55), (-11, 0, -2, 4, 7, 0))
FOURTH_VENTRICLE: Shape = ((-42, 0, 33, 3, 2, 0), (-31, 0, 33, 7, 4, 0), (-17, 0, 28, 2, 2, 0))
THIRD_VENTRICLE: Shape = ((-9, 0, -2, 1.2, 7, 0), (3, 0, 2, 2.2, 14, 0), (13, 0, 4, 1.5, 11, 0))
LATERAL_VENTRICLE: tuple[Shape, ...] = (
    ((-4, 7, -29, 2, 7, 35), (12, 8, -27, 4.2, 14, 28), (25, 9, -20, 5.5, 15, 18)),  # frontal horn
    ((16, 4, -8, 2.5, 13, 0), (24, 8, 0, 5.5, 27, -7), (29, 11, 2, 6, 29, -5), (35, 14, 2, 2.5, 19, -3)),  # body
    ((-3, 28, 31, 2.5, 7, -5), (12, 24, 34, 5.5, 13, -20), (26, 16, 27, 6, 16, -28)),  # atrium
    ((-20, 31, -2, 1, 6, -50), (-3, 31, 20, 1.2, 9, 0)),  # temporal horn
)
DEEP_NUCLEI: tuple[Shape, ...] = (
    ((-4, 11, -22, 5, 7, 20), (10, 14, -21, 5.5, 10, 20), (27, 17, -12, 3.5, 13, 5)),  # caudate
    ((-6, 23, -9, 6, 11, -20), (6, 27, -5, 7, 18, -12), (18, 28, -3, 3.5, 14, -8)),  # lentiform
    ((-2, 9, 12, 7, 10, -20), (8, 11, 12, 9.5, 15, -18), (20, 12, 11, 7, 12, -15)),  # thalamus
)
SYLVIAN_FISSURE: tuple[Shape, ...] = (
    ((-17, 32, -23, 0.8, 20, 70), (-3, 50, -22, 0.8, 14, 60), (10, 53, -17, 0.6, 14, 62), (24, 54, 12, 0.4, 13, 110)),
    ((-8, 39, -10, 0.7, 11, -15), (6, 42, -3, 0.7, 21, -6), (20, 42, 6, 0.5, 14, 0)),  # over the insula
)
CALCIUM: tuple[Shape, ...] = (
    ((4, 0, 24, 1.2, 1.6, 0), (10, 0, 24, 1.2, 1.6, 0)),  # pineal gland
    ((9, 24, 33, 0.7, 1.8, -20), (15, 23, 32, 0.7, 1.8, -20)),  # choroid plexus
)

FIRST_BRAIN = Brain(
    cerebellum=CEREBELLUM,
    cerebellar_white=CEREBELLAR_WHITE,
    brainstem=BRAINSTEM,
    cisterns=(SUPRASELLAR_CISTERN,),
    sylvian_fissure=SYLVIAN_FISSURE,
    lateral_ventricle=LATERAL_VENTRICLE,
    third_ventricle=THIRD_VENTRICLE,
    fourth_ventricle=FOURTH_VENTRICLE,
    deep_nuclei=DEEP_NUCLEI,
    calcium=CALCIUM,
    infarcts=INFARCTS | {"subtle": ((-4, 34, -6, 9, 14, 0), (8, 36, -4, 16, 24, 0), (22, 38, -2, 11, 17, 0))},
    septum_from_mm=14,
    push_mm=3.5,
)

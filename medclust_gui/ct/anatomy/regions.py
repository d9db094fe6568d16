"""The regions that readers name, drawn in the head frame. Each is cut to the patient's own brain when it is laid on."""

from medclust_gui.ct.anatomy import structures
from medclust_gui.ct.anatomy.names import Lobe, Region, Space, Territory
from medclust_gui.ct.anatomy.solids import Solid, block, outlined, oval

Drawing = tuple[tuple[int, Solid], ...]  # a later solid covers an earlier one

EVERYWHERE = block((-1, 90), (-120, 90), (-80, 95))
INSULA = outlined(
    (-6, 30, 21, 38, 22, 44, 8, 44, -12, 37, -16, 34, 2),
    (2, 28, 25, 38, 26, 45, 8, 45, -18, 35, -24, 34, 2),
    (10, 28, 24, 37, 24, 44, 6, 43, -22, 33, -27, 33, 0),
    (22, 28, 14, 34, 14, 40, 0, 40, -20, 32, -25, 31, -4),
)
CAUDATE_HEAD = oval((0, 11, 16, 4.5, 6, 25), (9, 12, 13, 5, 9, 15), (20, 15, 8, 4, 10, 5))
INTERNAL_CAPSULE = outlined(
    (-3, 15, 19, 21, 20, 20, 2, 31, -20, 26, -25, 17, -11, 9, 0),
    (8, 17, 20, 23, 19, 22, 2, 31, -20, 25, -26, 17, -11, 10, 0),
    (17, 20, 16, 24, 15, 25, 0, 30, -20, 24, -24, 20, -11, 15, 0),
)
# M1 to M3 lie level with the basal ganglia, and M4 to M6 over them, up to the centrum semiovale. The cortex is cut in
# thirds: before the Sylvian fissure's front end, beside the insula, and behind it.
M1 = outlined((-7, 27, 30, 30, 58, 80, 68, 80, 24, 40, 24), (24, 23, 26, 25, 56, 80, 68, 80, 26, 38, 20))
M2 = outlined((-7, 38, 27, 80, 26, 80, -22, 38, -22), (24, 30, 24, 80, 28, 80, -32, 32, -28))
M3 = outlined((-7, 38, -22, 80, -22, 80, -90, 43, -88, 35, -52), (20, 33, -26, 80, -30, 80, -90, 38, -90, 32, -52))
M4 = outlined((24, 22, 22, 25, 54, 80, 62, 80, 24, 23, 10), (44, 21, 20, 24, 48, 80, 56, 80, 18, 22, 6))
M5 = outlined((24, 23, 12, 80, 26, 80, -36, 27, -34), (44, 22, 7, 80, 19, 80, -40, 25, -36))
M6 = outlined((20, 28, -26, 80, -30, 80, -90, 37, -90, 29, -52), (40, 25, -35, 80, -39, 80, -90, 34, -88, 25, -52))
ASPECTS: Drawing = (
    (Region.M6, M6),
    (Region.M5, M5),
    (Region.M4, M4),
    (Region.M3, M3),
    (Region.M2, M2),
    (Region.M1, M1),
    (Region.I, INSULA),
    (Region.IC, INTERNAL_CAPSULE),
    (Region.L, structures.LENTIFORM),
    (Region.C, CAUDATE_HEAD),
)

# A strip beside the falx, from the frontal pole to the precuneus, that widens over the vertex.
ANTERIOR_CEREBRAL = outlined(
    (-28, -1, 90, 4, 90, 5, 44, 5, 26, 5, 18, 5, 14, 3, 14, -1, 14),
    (-8, -1, 90, 4, 90, 8, 44, 10, 24, 7, 12, 6, 6, 3, 6, -1, 6),
    (4, -1, 90, 2, 90, 13, 48, 21, 32, 10, 12, 6, 2, 3, 0, -1, 0),
    (14, -1, 90, 2, 90, 19, 50, 22, 32, 10, 10, 6, -2, 4, -4, -1, -4),
    (20, -1, 90, 4, 90, 22, 48, 20, 28, 13, -4, 19, -36, 21, -48, -1, -50),
    (30, -1, 90, 10, 90, 23, 46, 21, 20, 18, -12, 22, -42, 23, -62, -1, -64),
    (42, -1, 90, 14, 90, 24, 40, 24, 14, 23, -14, 23, -44, 23, -66, -1, -68),
    (60, -1, 90, 18, 90, 24, 30, 24, 6, 24, -20, 24, -46, 23, -70, -1, -72),
    (95, -1, 90, 30, 90, 28, 30, 28, 6, 28, -20, 26, -46, 24, -90, -1, -95),
)
# The occipital lobe, the underside of the temporal lobe, the thalamus and the top of the midbrain.
POSTERIOR_CEREBRAL = outlined(
    (-36, -1, -16, 20, -18, 34, -19, 46, -30, 60, -52, 68, -70, 60, -120, -1, -120),
    (-24, -1, -12, 20, -13, 36, -12, 46, -26, 52, -50, 60, -74, 54, -120, -1, -120),
    (-12, -1, -8, 18, -9, 35, -11, 41, -28, 42, -54, 50, -78, 46, -120, -1, -120),
    (-4, -1, -4, 14, -6, 26, -16, 33, -30, 36, -54, 38, -78, 38, -120, -1, -120),
    (4, -1, 0, 10, -2, 22, -16, 28, -32, 30, -52, 31, -78, 34, -120, -1, -120),
    (16, -1, -2, 10, -4, 20, -16, 24, -32, 27, -52, 27, -78, 31, -120, -1, -120),
    (21, -1, -52, 8, -52, 14, -50, 22, -48, 25, -58, 26, -78, 29, -120, -1, -120),
    (30, -1, -62, 8, -62, 14, -62, 22, -62, 23, -68, 24, -78, 26, -120, -1, -120),
    (64, -1, -67, 6, -67, 10, -67, 21, -67, 22, -74, 22, -84, 22, -120, -1, -120),
)
TERRITORIES: Drawing = (
    (Territory.MCA, EVERYWHERE),
    (Territory.ACA, ANTERIOR_CEREBRAL),
    (Territory.PCA, POSTERIOR_CEREBRAL),
    (Territory.VERTEBROBASILAR, structures.UNDER_TENTORIUM.grown(2)),
)

# The central sulcus runs up and back from the Sylvian fissure, and the parieto-occipital sulcus down and forwards.
BEHIND_CENTRAL_SULCUS = outlined(
    (-60, -1, -30, 30, -20, 90, 0, 90, -120, -1, -120),
    (18, -1, -30, 36, -12, 90, 2, 90, -120, -1, -120),
    (50, -1, -38, 36, -24, 90, 0, 90, -120, -1, -120),
    (95, -1, -44, 30, -34, 90, -20, 90, -120, -1, -120),
)
TEMPORAL_LOBE = outlined(
    (-60, 12, 10, 30, 30, 90, 34, 90, -70, 12, -70),
    (-22, 12, 4, 34, 20, 90, 34, 90, -70, 12, -70),
    (-10, 14, -10, 42, 12, 90, 26, 90, -70, 14, -70),
    (2, 16, -36, 44, -4, 90, 10, 90, -70, 16, -70),
    (12, 30, -40, 40, -26, 90, -10, 90, -70, 30, -70),
    (20, 42, -46, 44, -42, 90, -36, 90, -62, 42, -62),
)
OCCIPITAL_LOBE = outlined(
    (-30, -1, -50, 30, -54, 90, -66, 90, -120, -1, -120),
    (8, -1, -54, 30, -62, 90, -76, 90, -120, -1, -120),
    (46, -1, -82, 24, -84, 90, -104, 90, -120, -1, -120),
)
LOBES: Drawing = (
    (Lobe.FRONTAL, EVERYWHERE),
    (Lobe.PARIETAL, BEHIND_CENTRAL_SULCUS),
    (Lobe.TEMPORAL, TEMPORAL_LOBE),
    (Lobe.OCCIPITAL, OCCIPITAL_LOBE),
    (Lobe.BASAL_GANGLIA, oval((-12, 16, 2, 18, 20, 0), (4, 15, -4, 20, 30, 0), (22, 14, -6, 16, 26, 0))),
    (Lobe.INSULA, INSULA),
    (Lobe.THALAMUS, structures.THALAMUS),
    (Lobe.CEREBELLUM, structures.UNDER_TENTORIUM),
    (Lobe.BRAINSTEM, structures.PREPONTINE_CISTERN),
    (Lobe.BRAINSTEM, structures.BRAINSTEM),
)

SPACES: Drawing = (
    (Space.TENTORIUM, structures.UNDER_TENTORIUM.grown(5)),
    (0, structures.UNDER_TENTORIUM.grown(-4)),
    (0, block((-1, 90), (-120, 90), (-86, -36))),
    (0, block((-1, 4), (-72, -14), (-36, -14))),  # the two halves meet only at the top
    *((Space.BY_VENTRICLE, part.grown(11)) for part in structures.LATERAL_VENTRICLE[:3]),
    *((Space.BY_VENTRICLE, part.grown(5)) for part in structures.LATERAL_VENTRICLE[3:]),
    (Space.FALX, block((-1, 5), (32, 90), (-30, 95))),
    (Space.FALX, block((-1, 5), (-120, 90), (36, 95))),
    (Space.FALX, block((-1, 6), (-120, -46), (-8, 95))),
    *((Space.VENOUS_SINUS, sinus) for sinus in structures.VENOUS_SINUSES),
    (Space.GLOBUS_PALLIDUS, structures.GLOBUS_PALLIDUS.grown(2)),
    *((Space.SYLVIAN_FISSURE, part.grown(4)) for part in structures.SYLVIAN_FISSURE),
    *((Space.CISTERNS, part.grown(4)) for part in (*structures.CISTERNS, structures.AMBIENT_CISTERN)),
    (0, structures.BRAINSTEM.grown(-2)),
    (Space.THIRD_VENTRICLE, structures.THIRD_VENTRICLE.grown(3)),
    (Space.FOURTH_VENTRICLE, structures.FOURTH_VENTRICLE.grown(5)),
    *((Space.LATERAL_VENTRICLE, part.grown(2)) for part in structures.LATERAL_VENTRICLE),
    (Space.PINEAL_GLAND, structures.PINEAL_GLAND.grown(4)),
    (Space.DORSUM_SELLAE, structures.DORSUM_SELLAE.grown(4)),
    (Space.CHOROID_PLEXUS, oval((-6, 29, -46, 5, 7, -10), (6, 27, -43, 7, 10, -20), (18, 24, -39, 5, 8, -25))),
)

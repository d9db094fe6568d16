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
M1 = outlined((-2, 27, 30, 30, 58, 80, 68, 80, 24, 40, 24), (24, 23, 26, 25, 56, 80, 68, 80, 26, 38, 20))
M2 = outlined((-4, 38, 27, 80, 26, 80, -22, 38, -22), (24, 30, 24, 80, 28, 80, -32, 32, -28))
M3 = outlined((-6, 38, -22, 80, -22, 80, -90, 43, -88, 35, -52), (20, 33, -26, 80, -30, 80, -90, 38, -90, 32, -52))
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
    (-34, -1, 90, 6, 90, 7, 44, 7, 24, 7, 12, 8, 6, 4, 6, -1, 6),
    (-8, -1, 90, 6, 90, 9, 44, 12, 24, 9, 10, 8, 2, 4, 2, -1, 2),
    (14, -1, 90, 4, 90, 17, 42, 16, 24, 9, 6, 6, -2, 4, -4, -1, -4),
    (22, -1, 90, 4, 90, 19, 42, 17, 20, 14, -10, 18, -40, 18, -56, -1, -58),
    (40, -1, 90, 8, 90, 19, 40, 19, 14, 19, -14, 21, -44, 21, -74, -1, -78),
    (60, -1, 90, 14, 90, 21, 30, 23, 6, 24, -20, 24, -46, 24, -90, -1, -95),
    (95, -1, 90, 40, 90, 40, 30, 40, 6, 40, -20, 38, -46, 34, -90, -1, -95),
)
# The occipital lobe, the underside of the temporal lobe, and the thalamus.
POSTERIOR_CEREBRAL = outlined(
    (-56, -1, -14, 20, -18, 34, -22, 48, -30, 62, -44, 70, -70, 60, -120, -1, -120),
    (-26, -1, -6, 20, -6, 34, -9, 44, -24, 50, -48, 52, -72, 50, -120, -1, -120),
    (-10, -1, -4, 16, -6, 30, -12, 38, -28, 38, -52, 38, -78, 44, -120, -1, -120),
    (4, -1, 0, 10, -2, 22, -16, 28, -32, 30, -52, 28, -78, 34, -120, -1, -120),
    (18, -1, -2, 10, -4, 20, -16, 24, -32, 26, -52, 24, -78, 28, -120, -1, -120),
    (24, -1, -56, 8, -56, 14, -56, 20, -56, 22, -60, 22, -78, 26, -120, -1, -120),
    (54, -1, -80, 6, -80, 10, -80, 14, -80, 17, -80, 20, -84, 20, -120, -1, -120),
)
TERRITORIES: Drawing = (
    (Territory.MCA, EVERYWHERE),
    (Territory.ACA, ANTERIOR_CEREBRAL),
    (Territory.PCA, POSTERIOR_CEREBRAL),
    (Territory.VERTEBROBASILAR, structures.UNDER_TENTORIUM),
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
    *((Space.BY_VENTRICLE, part.grown(11)) for part in structures.LATERAL_VENTRICLE[:3]),
    *((Space.BY_VENTRICLE, part.grown(5)) for part in structures.LATERAL_VENTRICLE[3:]),
    (Space.FALX, block((-1, 5), (32, 90), (-30, 95))),
    (Space.FALX, block((-1, 5), (-120, 90), (36, 95))),
    (Space.FALX, block((-1, 6), (-120, -46), (-8, 95))),
    *((Space.SYLVIAN_FISSURE, part.grown(4)) for part in structures.SYLVIAN_FISSURE),
    *((Space.CISTERNS, part.grown(4)) for part in (*structures.CISTERNS, structures.AMBIENT_CISTERN)),
    (0, structures.BRAINSTEM.grown(-2)),
    (Space.THIRD_VENTRICLE, structures.THIRD_VENTRICLE.grown(3)),
    (Space.FOURTH_VENTRICLE, structures.FOURTH_VENTRICLE.grown(5)),
    *((Space.LATERAL_VENTRICLE, part.grown(2)) for part in structures.LATERAL_VENTRICLE),
    (Space.PINEAL_GLAND, structures.PINEAL_GLAND.grown(4)),
    (Space.DORSUM_SELLAE, structures.DORSUM_SELLAE.grown(4)),
    (Space.CHOROID_PLEXUS, structures.CHOROID_GLOMUS.grown(4)),
)

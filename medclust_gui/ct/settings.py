"""The settings of a head CT analysis."""

from dataclasses import dataclass

from medclust_gui.cluster.settings import ClusterSettings, clusters_setting
from medclust_gui.jobs.settings import setting
from medclust_gui.wavelets.settings import DenoiseSettings, denoiser_setting

BILATERAL = "bilateral"
TISSUE_CLUSTERS = 3
WHOLE_IMAGE_CLUSTERS = 5


@dataclass(frozen=True)
class CtSettings(DenoiseSettings, ClusterSettings):
    clusters: int = clusters_setting(TISSUE_CLUSTERS)
    denoiser: str = denoiser_setting(BILATERAL, {BILATERAL: "Edge-keeping (bilateral)"})
    whole_image: bool = setting(
        False,
        "Whole image",
        "Cluster every pixel through the brain window, skull and air too, as the original paper did with five or six "
        "clusters. For teaching: it looks for no findings.",
        advanced=True,
    )
    force_findings: bool = setting(
        False,
        "Findings despite contrast or bone kernel",
        "Look for infarcts although contrast, a sharp kernel or strong compression makes them unreliable.",
        advanced=True,
    )
    weights: str = setting(
        "",
        "Site's own weights",
        "A file of weights that your site has trained, in place of MedClust's own.",
        advanced=True,
        metavar="FILE",
    )

    @property
    def usual_clusters(self) -> int:
        """The count to use in this mode when the user has not chosen one."""
        return WHOLE_IMAGE_CLUSTERS if self.whole_image else TISSUE_CLUSTERS

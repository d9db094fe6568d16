"""The settings of an EEG analysis."""

from dataclasses import dataclass

from medclust_gui.cluster.settings import ClusterSettings, clusters_setting
from medclust_gui.eeg.montage import AS_STATED, MONTAGES, RECORDED
from medclust_gui.eeg.scaling import CONTEXT, SCALINGS
from medclust_gui.eeg.segmentation import WINDOW_S
from medclust_gui.jobs.settings import setting
from medclust_gui.wavelets.settings import DenoiseSettings

FOUND, OFF = "auto", "off"


@dataclass(frozen=True)
class EegSettings(DenoiseSettings, ClusterSettings):
    clusters: int = clusters_setting(8)
    montage: str = setting(
        RECORDED,
        "Clustered montage",
        "The montage that is cut into segments and clustered. The traces can be viewed in any other.",
        choices=MONTAGES,
    )
    mains: str = setting(
        FOUND,
        "Mains notch",
        "Automatic filters out 50 or 60 Hz, whichever the recording carries. The traces and the report follow it.",
        choices={FOUND: "Automatic", "50": "50 Hz", "60": "60 Hz", OFF: "Off"},
        advanced=True,
    )
    scaling: str = setting(
        CONTEXT,
        "Scaling",
        "With context, a segment is also judged by what all channels do in the same second.",
        choices=SCALINGS,
    )
    in_plane: bool = setting(
        False,
        "Cluster in 2-D PCA",
        "Cluster on the first two principal components only, so that the clusters are those seen in the scatter.",
        advanced=True,
    )
    window: float = setting(
        WINDOW_S,
        "Shortest segment (s)",
        "Length of the two windows that look for a change in amplitude or frequency.",
        within=(0.25, 2.5),
        advanced=True,
    )
    doubtful_unit: str = setting(
        AS_STATED,
        "Doubtful unit",
        "The true unit of channels whose unit is unknown, or gives an amplitude that no EEG has.",
        choices={AS_STATED: "As stated, else µV", "uV": "µV", "mV": "mV", "V": "V"},
        advanced=True,
    )
    include: tuple[str, ...] = setting(
        (), "Also cluster", "Channels to cluster although they seem not to be EEG.", in_form=False, metavar="A,B,..."
    )
    exclude: tuple[str, ...] = setting((), "Leave out", "Channels not to cluster.", in_form=False, metavar="A,B,...")

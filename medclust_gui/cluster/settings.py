"""The settings that every kind of data shares."""

from dataclasses import dataclass

from medclust_gui.jobs.settings import Settings, setting

ALGORITHMS = {
    "hcm": "Hard c-means (HCM)",
    "fcm": "Fuzzy c-means (FCM)",
    "rcm": "Rough c-means (RCM)",
    "rfcm": "Rough-fuzzy c-means (RFCM)",
}


def algorithm_setting(default: str) -> str:
    help_text = "Fuzzy methods grade membership; rough methods also mark the items that lie between two clusters."
    return setting(default, "Algorithm", help_text, choices=ALGORITHMS)


def clusters_setting(default: int) -> int:
    return setting(default, "Clusters", "How many groups to look for.", within=(1, 64), metavar="N")


@dataclass(frozen=True)
class ClusterSettings(Settings):
    algorithm: str = algorithm_setting("rfcm")
    clusters: int = clusters_setting(3)
    fuzzifier: float | None = setting(
        None,
        "Fuzziness",
        "How much clusters overlap (m). Automatic starts at 2 and lowers it if the clusters collapse into one.",
        within=(1.01, 10),
        advanced=True,
    )
    delta: float = setting(
        0.2,
        "Boundary width",
        "How close to a tie an item must be to count as doubtful (δ). Rough methods only.",
        within=(0, 0.99),
        advanced=True,
    )
    w_low: float = setting(
        0.9,
        "Weight of sure items",
        "How much the sure members, against the doubtful ones, place a cluster's centre. Rough methods only.",
        within=(0.51, 1),
        advanced=True,
    )
    restarts: int = setting(10, "Restarts", "Starts to try; the best is kept.", within=(1, 100), advanced=True)
    max_iter: int = setting(300, "Iteration limit", "Stop after this many steps.", within=(1, 10_000), advanced=True)
    seed: int = setting(0, "Seed", "The same seed gives the same result.", within=(0, 2**31 - 1), advanced=True)

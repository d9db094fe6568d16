"""What any command that clusters can add to its export."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from medclust_gui.jobs.progress import Progress
from medclust_gui.jobs.settings import Settings, setting
from medclust_gui.workflows.study import Study


@dataclass(frozen=True)
class Extras(Settings):
    like: tuple[str, ...] = setting(
        (),
        "Examples",
        "Take the settings of this reviewed project, scheme or folder of them, and suggest its names. May be repeated.",
        repeated=True,
        metavar="PROJECT",
    )
    validity: bool = setting(False, "Validity", "Sweep 2 to 12 clusters, and write the indices and their plots.")
    compare: bool = setting(False, "Comparison", "Run all four algorithms, and write how they differ.")
    denoising: bool = setting(False, "Denoising", "Draw a sample before and after denoising, with its regularity.")


def write_extras(study: Study, folder: Path, extras: Extras, progress: Progress) -> dict[str, Any]:
    """Returns each one's figures for the summary, under the name of its flag."""
    written = {}
    if extras.validity:
        from medclust_gui.figures import validity

        written["validity"] = validity.write_files(study, folder, progress)
    if extras.compare:
        from medclust_gui.figures import compare

        written["compare"] = compare.write_files(study, folder, progress)
    if extras.denoising:
        from medclust_gui.figures import denoising

        written["denoising"] = denoising.write_files(study, folder, progress)
    return written

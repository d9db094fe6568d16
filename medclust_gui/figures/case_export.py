"""A whole export, the same from the window and from the command line."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from medclust_gui.jobs.files import drafted, free_path, one_at_a_time, put_in_place
from medclust_gui.jobs.progress import SILENT, Progress
from medclust_gui.jobs.settings import changed_settings
from medclust_gui.workflows.export import write_results, write_summary
from medclust_gui.workflows.export_settings import ExportSettings
from medclust_gui.workflows.kinds import PROJECT_SUFFIX
from medclust_gui.workflows.opening import save_study
from medclust_gui.workflows.study import Study


def export_study(
    study: Study, folder: Path | str, export: ExportSettings | None = None, progress: Progress = SILENT, **choices: Any
) -> Path:
    """Export into a new folder, which appears only when complete. If the name is taken it gets a number.

    `choices` are fields of the kind's export settings, such as `report=True`.
    """
    export = changed_settings(export or study.kind.export_type(), choices)
    if export.anonymous:
        study = study.kind.anonymised(study, export)
    home = free_path(Path(folder))
    with suppress(OSError):  # writing says what is wrong
        home.parent.mkdir(parents=True, exist_ok=True)
    with drafted(home) as draft:
        draft.mkdir()
        export_case(study, draft, home, export, progress)
        with one_at_a_time():
            home = free_path(home)  # someone else may have taken the name meanwhile
            put_in_place(draft, home)
    return home


def export_case(
    study: Study,
    folder: Path,
    home: Path,
    export: ExportSettings,
    progress: Progress = SILENT,
    extras: dict[str, Any] | None = None,
) -> dict[str, Any]:
    """Fill `folder`, which is about to become `home`, and return the summary."""
    summary = write_files(study, folder, export, progress.part(0, 0.9)) | (extras or {})
    # A project holds the reviewer's comment, and the path of its data, which data in memory lacks.
    if not export.anonymous and (study.origin.path or study.origin.demo):
        progress(0.9, "Writing the project")
        save_study(study, folder / f"{home.name}{PROJECT_SUFFIX}", home=home)
    write_summary(summary, folder)  # last, so a file that is newer has been changed since
    return summary


def write_files(study: Study, folder: Path, export: ExportSettings, progress: Progress) -> dict[str, Any]:
    """Everything but the project and the summary, which it returns."""
    summary = write_results(study, folder, export, progress.part(0, 0.7))
    if export.report or export.plots:
        from medclust_gui.figures.report import write_report

        write_report(study, folder, export, progress.part(0.7, 1))
    return summary | {"files": sorted(entry.name for entry in folder.iterdir())}

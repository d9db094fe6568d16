"""A whole export, the same from the window and from the command line."""

from pathlib import Path
from typing import Any

from medclust_gui.jobs.files import drafted, free_path, one_at_a_time, put_in_place
from medclust_gui.jobs.progress import SILENT, Progress
from medclust_gui.workflows.export import write_results, write_summary
from medclust_gui.workflows.export_settings import ExportSettings
from medclust_gui.workflows.kinds import PROJECT_SUFFIX
from medclust_gui.workflows.opening import save_study
from medclust_gui.workflows.study import Study


def export_study(
    study: Study, folder: Path | str, export: ExportSettings | None = None, progress: Progress = SILENT
) -> Path:
    """Export into a new folder, which appears only when complete. If the name is taken it gets a number."""
    export = export or study.kind.export_type()
    if export.anonymous:
        study = study.kind.anonymised(study)
    home = free_path(Path(folder))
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
    summary = write_results(study, folder, export, progress.part(0, 0.6)) | (extras or {})
    if export.report or export.plots:
        from medclust_gui.figures.report import write_report

        write_report(study, folder, export, progress.part(0.6, 0.9))
    if not export.anonymous:  # a project holds the path of its data and the reviewer's comment
        progress(0.9, "Writing the project")
        save_study(study, folder / f"{home.name}{PROJECT_SUFFIX}", home=home)
    write_summary(summary, folder)
    return summary

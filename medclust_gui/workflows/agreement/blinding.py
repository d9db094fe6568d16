"""One reader's part in a study: the cases to read, and a folder in which their reviews are kept apart."""

import re
from dataclasses import asdict, dataclass
from pathlib import Path

from medclust_gui.jobs.errors import FileError, UserError
from medclust_gui.jobs.progress import SILENT, Progress
from medclust_gui.review.project import glance_at
from medclust_gui.review.state import State
from medclust_gui.workflows.batch.inputs import Input, find_inputs, kinds_held
from medclust_gui.workflows.kinds import KINDS, PROJECT_SUFFIX, case_name, is_project
from medclust_gui.workflows.opening import study_name
from medclust_gui.workflows.registry import kind_named
from medclust_gui.workflows.study import Study


@dataclass(frozen=True)
class Assigned:
    case: Input
    status: str  # of this reader's review: "to read", "draft" or "signed"

    @property
    def name(self) -> str:
        return self.case.name or case_name(self.case.path)


@dataclass(frozen=True)
class BlindedReader:
    name: str
    cases: Path
    study_folder: Path
    unaided: bool  # the algorithm is hidden too

    @property
    def folder(self) -> Path:
        return self.study_folder.absolute() / (re.sub(r"[^\w .-]+", "_", self.name).strip(" .") or "reader")

    def project_for(self, study: Study) -> Path:
        """Found by the data, so that cases of the same name stay apart, and one that has moved is found again."""
        ending = f"-{study.origin.sha256[:8]}{PROJECT_SUFFIX}"
        return next(self.folder.glob(f"*{ending}"), self.folder / f"{study_name(study)}{ending}")

    def owns(self, project: Path | None) -> bool:
        return project is not None and project.resolve().parent == self.folder.resolve()

    def afresh(self, study: Study) -> Study:
        """The same data with nothing of anyone's review, settings included."""
        kind = study.kind
        state: State = State(kind.usual_settings(study.origin), kind.edits_type(), unaided=self.unaided)
        return Study(kind, study.source, study.origin, state)

    def assignments(self, progress: Progress = SILENT) -> list[Assigned]:
        """Makes the reader's folder, and lists the cases with how far this reader has come."""
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise FileError.from_os(self.folder, error, "made") from error
        held = kinds_held(self.cases)
        if not held:
            raise FileError(self.cases, "holds no scan, recording or table.")
        kind = kind_named(next(name for name in KINDS if name in held))
        found = find_inputs([str(self.cases)], kind, kind.options_type(), progress=progress)
        return self.with_status([case for case in found if not is_project(case.path)] or found)

    def with_status(self, cases: list[Input]) -> list[Assigned]:
        glances = []
        for project in self.folder.glob(f"*{PROJECT_SUFFIX}"):
            try:
                glances.append(glance_at(project))
            except UserError:
                continue  # opening its case says what is wrong with it

        def status(case: Input) -> str:
            places = glance_at(case.path).places if is_project(case.path) else [case.path.resolve()]
            series = asdict(case.options).get("series")
            own = [each for each in glances if series in (None, each.options.get("series"))]
            own = [each for each in own if any(read.is_relative_to(place) for read in each.places for place in places)]
            return "to read" if not own else "signed" if any(each.reviewer for each in own) else "draft"

        return [Assigned(case, status(case)) for case in cases]

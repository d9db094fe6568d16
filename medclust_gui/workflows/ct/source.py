"""What a head CT study is made of, and how it is read and exported."""

from dataclasses import dataclass

from medclust_gui.ct.analysis import HeadAnalysis
from medclust_gui.ct.reading.edits import CtEdits
from medclust_gui.ct.settings import CtSettings
from medclust_gui.ct.volume import Volume
from medclust_gui.formats.ct.scan import Scan, Series
from medclust_gui.jobs.errors import FileError
from medclust_gui.jobs.settings import Settings, setting
from medclust_gui.workflows.export_settings import ExportSettings
from medclust_gui.workflows.study import Study


@dataclass(frozen=True)
class CtOptions(Settings):
    series: str | None = setting(
        None,
        "Series",
        "A series number or key. Default: the likeliest plain axial head series.",
        in_form=False,
        metavar="N",
    )


@dataclass(frozen=True)
class CtExport(ExportSettings):
    plots: bool = setting(False, "Plots", "A CT's report has none: --validity writes its plots.", in_form=False)
    seg: bool = setting(False, "DICOM SEG", "Write seg.dcm, a DICOM segmentation on the source slices.")
    dicom_report: bool = setting(False, "DICOM report", "Write report.dcm: the PDF, filed in the scan's study.")
    anatomy: bool = setting(False, "Anatomy", "Write aspects.nii.gz and territories.nii.gz on the label grid.")
    second_reader: str = setting(
        "",
        "Second reader",
        "Compare with this project, mask (NIfTI, NRRD, MHA) or DICOM SEG of the same scan.",
        in_form=False,
        metavar="PATH",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.dicom_report:  # it wraps the PDF
            object.__setattr__(self, "report", True)


@dataclass(frozen=True, eq=False)
class CtSource:
    scan: Scan
    listed: tuple[Series, ...] = ()  # every series found beside it

    @property
    def volume(self) -> Volume:
        return self.scan.volume


class ChoiceOfSeriesError(FileError):
    """Reading failed, but the user could pick among the series that were found."""

    listed: tuple[Series, ...]


CtStudy = Study[CtSource, CtSettings, HeadAnalysis, CtEdits]

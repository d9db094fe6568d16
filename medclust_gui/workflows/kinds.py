"""The kinds of data and the commands on them. `registry` finds the code behind each."""

from dataclasses import dataclass
from pathlib import Path

PROJECT_SUFFIX = ".medclust"
SCHEME_SUFFIX = ".medscheme"


@dataclass(frozen=True)
class Listing:
    title: str
    suffixes: tuple[str, ...]
    demos: dict[str, str]  # name -> what the menu says; the first is the usual one


KINDS = {
    "ct": Listing(
        "Head CT",
        (
            ".dcm",
            ".zip",
            ".nii",
            ".nii.gz",
            ".nrrd",
            ".nhdr",
            ".mha",
            ".mhd",
            ".hdr",
            ".png",
            ".jpg",
            ".jpeg",
            ".tif",
            ".tiff",
        ),
        {"fresh": "fresh infarct", "chronic": "old infarct", "subtle": "subtle infarct"},
    ),
    "eeg": Listing(
        "EEG",
        (
            *(".edf", ".bdf", ".gdf", ".vhdr", ".ahdr", ".eeg", ".set", ".fif", ".fif.gz"),
            *(".lay", ".cnt", ".nxe", ".nedf", ".cdt", ".trc", ".e"),
        ),
        {"eeg": "seizure and spikes"},
    ),
    "table": Listing(
        "Patient table",
        (
            ".csv",
            ".tsv",
            ".tab",
            ".txt",
            ".dat",
            ".data",
            ".xlsx",
            ".xlsm",
            ".xls",
            ".ods",
            ".sav",
            ".zsav",
            ".dta",
            ".html",
            ".htm",
        ),
        {"table": "stroke cohort"},
    ),
}

COMMANDS = {
    "ct": "segment head CT and look for infarcts",
    "eeg": "cut EEG into segments and cluster them",
    "table": "find subgroups in a patient table",
    "risk": "test which factors predict a target column",
    "tree": "grow an MMDBM decision tree for a target column",
}


def kind_name_of(path: Path) -> str:
    """Folders and unknown endings count as CT, because DICOM files are often named by bare numbers."""
    name = path.name.lower()
    return next((kind for kind, listing in KINDS.items() if name.endswith(listing.suffixes) and path.is_file()), "ct")


def is_project(path: Path) -> bool:
    return path.suffix.lower() == PROJECT_SUFFIX


def case_name(path: Path) -> str:
    """The name without its extensions. Dots within it, as in a UID or `processed.va.data`, stay."""
    name = path.absolute().name if path.name not in ("", "..") else path.resolve().name
    if not path.is_dir():
        endings = [PROJECT_SUFFIX, *(suffix for listing in KINDS.values() for suffix in listing.suffixes)]
        name = name[: len(name) - max((len(end) for end in endings if name.lower().endswith(end)), default=0)]
    return name.lstrip(".") or "case"

"""The kinds of data and the commands on them. Each is imported only when it is used."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from medclust_gui.workflows.kind import Command, Kind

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


def kind_named(name: str) -> "Kind":
    if name not in KINDS:
        raise ValueError(f"unknown kind of data {name!r}")
    kind: Kind = import_module(f"medclust_gui.workflows.{name}.kind").KIND
    return kind


def command_named(name: str) -> "Command":
    home = f"{name}.command" if name in KINDS else f"table.{name}_command"
    command: Command = import_module(f"medclust_gui.workflows.{home}").COMMAND
    return command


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

"""PyInstaller's recipe for the self-contained app. It is written for Windows and macOS too, but tested only on Linux."""

import shutil
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata
from PySide6.QtGui import QImageReader

HERE = Path(SPECPATH)
ROOT = HERE.parent
sys.path[:0] = [str(HERE), str(ROOT), str(ROOT / "resources")]

from licences import gather_licences
from medclust_gui import __version__

LEFT_OUT = [
    *("readline", "dbm", "curses", "_curses", "tkinter"),  # the first two link to GPL libraries
    *("dask", "distributed", "tornado"),  # a cluster's workers need a Python install of their own
    *("torch", "onnx", "sympy"),  # for training
    *("skimage", "pytest", "hypothesis", "mypy", "rich", "setuptools"),
    *("mne.gui", "mne.commands", "pyqtgraph.examples", "pyqtgraph.opengl", "PySide6.QtNetwork"),
]


def drawn_icon() -> str:
    """PyInstaller turns a PNG into the icon format of Windows or macOS."""
    reader = QImageReader(str(ROOT / "resources/medclust_resources/icons/medclust.svg"))
    reader.setScaledSize(reader.size() * (512 / reader.size().width()))
    path = str(Path(workpath) / "medclust.png")
    assert reader.read().save(path), reader.errorString()
    return path


# A package's public names are imported on first use, as are most of MNE and each codec.
ours = [".".join(path.relative_to(ROOT).with_suffix("").parts) for path in (ROOT / "medclust_gui").rglob("[!_]*.py")]
analysis = Analysis(
    [str(HERE / "app_entry.py")],
    pathex=sys.path[1:3],
    hookspath=[str(HERE / "hooks")],
    hiddenimports=[
        *ours,
        "medclust_resources",
        "gdcm",
        "jpeg_ls",
        "pymatreader",
        *(f"imagecodecs._{name}" for name in ("shared", "shared_cython", "imcd", "jpeg8", "jpegls", "jpeg2k")),
        *collect_submodules("pyreadstat"),
        *collect_submodules("chardet"),
        *collect_submodules("pydicom.pixels"),
        *collect_submodules("mne", lambda name: not name.startswith(("mne.gui", "mne.commands"))),
    ],
    datas=[
        *collect_data_files("medclust_gui", excludes=["**/*.pyi", "py.typed"]),
        *collect_data_files("medclust_resources"),
        *collect_data_files("highdicom"),
        *collect_data_files("chardet"),
        *copy_metadata("coxdev"),  # it reads its own version
        *collect_data_files("mne", excludes=["data/fsaverage", "data/helmets", "icons"]),
    ],
    hooksconfig={"matplotlib": {"backends": ["Agg", "SVG"]}},
    excludes=LEFT_OUT,
)
analysis.datas = [entry for entry in analysis.datas if "test_files" not in Path(entry[0]).parts]  # pydicom's samples
licences = gather_licences([*analysis.pure, *analysis.binaries], Path(workpath) / "licences")

archive, icon = PYZ(analysis.pure), None if sys.platform == "linux" else drawn_icon()


def program(name: str, console: bool) -> EXE:
    return EXE(archive, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon, upx=False)


# Windows and macOS need a second program, one that opens no terminal. A bundle starts the first that is listed.
windowed = [] if sys.platform == "linux" else [program("medclust-window", console=False)]
app = COLLECT(*windowed, program("medclust", console=True), analysis.binaries, analysis.datas, name="medclust", upx=False)
shutil.copytree(licences, Path(app.name) / "licences")

if sys.platform == "linux":
    shutil.copy(drawn_icon(), app.name)
    for name in ("medclust.desktop", "add-to-menu"):
        shutil.copy(HERE / name, app.name)
if sys.platform == "darwin":
    BUNDLE(
        app,
        Tree(str(licences), prefix="licences"),
        name="MedClust.app",
        icon=icon,
        version=__version__,
        info_plist={"LSBackgroundOnly": False},
    )

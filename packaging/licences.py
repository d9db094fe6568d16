"""Gathers the licence of everything in the app, and stops the build if any of it is offered only under the GPL."""

import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from importlib.metadata import Distribution, distributions
from pathlib import Path

# Qt's wheel is LGPL as a whole, but some of its modules are GPL-only. These are the ones known to be LGPL.
LGPL_QT = {"Core", "DBus", "Gui", "OpenGL", "OpenGLWidgets", "Svg", "SvgWidgets", "Test", "Widgets"}
LGPL_QT |= {"WaylandClient", "WlShellIntegration", "XcbQpa"}
_QT_LIBRARY = re.compile(r"(?:lib)?Qt6?([A-Z]\w+)")
_GPL_LIBRARY = re.compile(r"lib(readline|history|gdbm|x264|x265|postproc|jbig|lzo)")
_LICENCE_FILE = re.compile(r"licen[cs]e|copying|copyright|notice", re.IGNORECASE)
_PREFACE = """MedClust's app holds the software listed below. Each folder here has the licence texts of one entry.
Qt and PySide6 are used under the LGPL, version 3 (https://www.gnu.org/licenses/lgpl-3.0.html). Their libraries are
separate files that may be replaced, and their source is at https://download.qt.io/official_releases/.

"""


def gather_licences(contents: Sequence[tuple[str, str, str]], folder: Path) -> Path:
    """`contents` are PyInstaller's entries: the name in the app, the source file, and the type."""
    sources = {Path(source).resolve() for _, source, kind in contents if kind != "SYMLINK" and Path(source).is_file()}
    packages = [each for each in distributions() if each.name != "medclust" and _files(each) & sources]
    packages += distributions(name="pyinstaller")  # its loader starts the app
    barred = [each.name for each in packages if is_gpl_only(terms_of(each))]
    barred += [source.name for source in sources if is_gpl_library(source.name)]
    if barred:
        raise SystemExit(f"These are offered only under the GPL, or are not known to be free of it: {sorted(barred)}")

    shutil.rmtree(folder, ignore_errors=True)
    python_texts = [Path(home, "LICENSE.txt") for home in (sysconfig.get_path("stdlib"), sys.base_prefix)]
    index = {_copy(python_texts, folder / "Python"): f"{sys.version.split()[0]}, PSF-2.0"}
    for package in packages:
        texts = [path for path in _files(package) if _LICENCE_FILE.match(path.name) or path.parent.name == "licenses"]
        texts = texts or [path for path in _files(package) if path.name == "METADATA"]  # it names licence and authors
        index[_copy(texts, folder / package.name)] = f"{package.version}, {terms_of(package)}"
    for name in _debian_packages(sources.difference(*map(_files, packages))):
        index[_copy([Path("/usr/share/doc", name, "copyright")], folder / name)] = "a system library"
    _copy(list(Path("/usr/share/common-licenses").glob("*-[0-9]*")), folder / "common-licenses")  # which those cite
    lines = [f"{name}: {index[name]}\n" for name in sorted(index, key=str.casefold)]
    (folder / "README.txt").write_text(_PREFACE + "".join(lines), encoding="utf-8")
    return folder


def is_gpl_only(terms: str) -> bool:
    """Whether every choice that the terms offer includes the GPL, with no exception for programs that use it."""
    choices = re.split(r" OR |; ", terms)
    return all(re.search(r"(?<!L)GPL", choice) and "exception" not in choice.lower() for choice in choices)


def is_gpl_library(name: str) -> bool:
    qt = _QT_LIBRARY.fullmatch(name.split(".")[0]) if not name.endswith(".py") else None
    return bool(_GPL_LIBRARY.match(name) or (qt and qt[1] not in LGPL_QT))


def terms_of(package: Distribution) -> str:
    about = package.metadata
    if package.name == "pyinstaller":
        return "GPL-2.0-or-later WITH Bootloader-exception"
    classifiers = [each.split(" :: ")[-1] for each in about.get_all("Classifier", []) if each.startswith("License")]
    return about.get("License-Expression") or "; ".join(classifiers) or about.get("License", "see its folder")[:80]


def _files(package: Distribution) -> set[Path]:
    home = Path(package.locate_file("")).resolve()
    return {home / each for each in package.files or () if each.suffix != ".pyc"}


def _debian_packages(sources: set[Path]) -> set[str]:
    if not shutil.which("dpkg"):
        return set()
    patterns = [f"*/{path.parent.name}/{path.name}" for path in sources if ".so" in path.suffixes]
    owners = subprocess.run(["dpkg", "--search", *patterns], capture_output=True, text=True, check=False).stdout
    return {line.split(":")[0] for line in owners.splitlines() if not line.startswith("diversion")}


def _copy(texts: Sequence[Path], folder: Path) -> str:
    folder.mkdir(parents=True, exist_ok=True)
    for text in sorted(filter(Path.is_file, texts)):
        if text.suffix != ".py":
            taken = (folder / text.name).exists()
            shutil.copyfile(text, folder / (f"{text.parent.name}-{text.name}" if taken else text.name))
    return folder.name

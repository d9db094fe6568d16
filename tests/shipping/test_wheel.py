"""What an install gets. packaging/check_install.py goes further, but needs a package index."""

import ast
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import distribution, packages_distributions
from pathlib import Path
from runpy import run_path
from zipfile import ZipFile

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
LICENCES = run_path(ROOT / "packaging" / "licences.py")


def needed_by_users():
    extras = PROJECT["optional-dependencies"]
    return [Requirement(line) for line in (*PROJECT["dependencies"], *extras["mne"], *extras["dask"])]


def test_the_wheel_holds_every_module_and_resource_and_nothing_else(tmp_path):
    for name in ("medclust_gui", "resources"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("__pycache__", "*.egg-info"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, tmp_path)
    files = [path for name in ("medclust_gui", "resources") for path in (tmp_path / name).rglob("*.*")]
    wanted = {path.relative_to(tmp_path).as_posix().removeprefix("resources/") for path in files}
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=tmp_path, check=True, capture_output=True)
    with ZipFile(next(tmp_path.glob("dist/*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == wanted


def test_the_declared_dependencies_are_those_that_the_code_imports():
    imported = {"gdcm"}  # pydicom decodes with it
    for path in ROOT.glob("medclust_gui/**/*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [node.module] if isinstance(node, ast.ImportFrom) else [each.name for each in node.names]
                imported |= {name.split(".")[0] for name in names}
    homes = packages_distributions()
    used = {
        canonicalize_name(homes[name][0])
        for name in imported - sys.stdlib_module_names - {"medclust_gui", "medclust_resources"}
    }
    assert used == {canonicalize_name(each.name) for each in needed_by_users()}


def test_whatever_users_install_is_pinned_and_free_of_the_gpl():
    pins = [Requirement(line) for line in (ROOT / "packaging/constraints.txt").read_text().splitlines()]
    pinned = {pin.name: next(iter(pin.specifier)).version for pin in pins if not pin.marker or pin.marker.evaluate()}
    waiting, seen = needed_by_users(), set()
    while waiting:
        needed = waiting.pop()
        name = canonicalize_name(needed.name)
        if name not in seen and (not needed.marker or needed.marker.evaluate({"extra": ""})):
            seen.add(name)
            assert pinned[name] in needed.specifier
            assert not LICENCES["is_gpl_only"](LICENCES["terms_of"](distribution(name))), name
            waiting += map(Requirement, distribution(name).requires or ())
    assert "pyjpegls" in seen  # only highdicom asks for it


@pytest.mark.parametrize(
    ("terms", "barred"),
    [
        ("GPL-3.0-or-later", True),
        ("GNU General Public License v3 (GPLv3)", True),
        ("MIT AND AGPL-3.0-only", True),
        ("LGPL-3.0-only OR GPL-2.0-only OR GPL-3.0-only", False),
        ("GPL-3.0-or-later WITH GCC-exception-3.1", False),
        ("BSD License", False),
    ],
)
def test_gpl_only_terms_are_told_from_the_rest(terms, barred):
    assert LICENCES["is_gpl_only"](terms) is barred


def test_gpl_libraries_are_told_by_name():
    barred = ["libreadline.so.8", "libQt6VirtualKeyboard.so.6", "Qt6Charts.dll", "QtWaylandCompositor"]
    free = ["libQt6Core.so.6", "Qt6Svg.dll", "QtWidgets.abi3.so", "libz.so.1", "QtCore"]
    assert list(filter(LICENCES["is_gpl_library"], barred + free)) == barred

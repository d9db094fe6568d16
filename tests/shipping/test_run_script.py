"""`./run` in a checkout whose path has a space, with stand-ins for Python, pip, apt-get and the system's libraries."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="./run is for Linux")

NOTE = 'echo "$(basename "$0") $*" >>"$CALLS"'
PYTHON = f"""
case "$*" in
*ensurepip*) [ -z "$NO_VENV" ] && echo "$0" ;;
*sys.executable*) echo "$0" ;;
*-venv*) echo python3.11-venv ;;
*base_prefix*) basename "$(readlink -f "$0")" ;;
"-Im venv"*)
    {NOTE}
    rm -rf "$4" && mkdir -p "$4/bin" && echo "command = $0 -m venv $4" >"$4/pyvenv.cfg"
    for name in python pip medclust; do ln -s "$0" "$4/bin/$name"; done ;;
*) {NOTE} ;;
esac
"""
LDCONFIG = 'grep -v "$ABSENT" "$LIBRARIES"'


@pytest.fixture
def run(tmp_path):
    """Returns what the script called, and what it said."""
    shutil.copytree(ROOT / "packaging", tmp_path / "my checkout/packaging")
    (tmp_path / "my checkout/medclust_gui").mkdir()
    for name in ("run", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path / "my checkout")
    (tmp_path / "bin").mkdir()
    programs = {"python3": PYTHON, "python3.13": PYTHON, "apt-get": NOTE, "ldconfig": LDCONFIG, "id": 'echo "$WHO"'}
    for name, text in programs.items():
        (tmp_path / "bin" / name).write_text(f"#!/bin/sh\n{text}\n")
        (tmp_path / "bin" / name).chmod(0o755)
    calls = tmp_path / "calls"
    usual = {"PATH": f"{tmp_path / 'bin'}:{os.defpath}", "CALLS": str(calls), "WHO": "0", "ABSENT": "nothing"}
    usual |= {"LIBRARIES": str(ROOT / "packaging/system-libraries.txt"), "HOME": str(tmp_path), "PIP_NO_INDEX": "1"}

    def run(*arguments, checkout="my checkout", status=0, **environment):
        calls.write_text("")
        command = [tmp_path / checkout / "run", *arguments]
        done = subprocess.run(command, cwd=tmp_path, env=usual | environment, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return calls.read_text(), done.stderr

    return run


def test_it_sets_up_once_and_again_only_for_what_changed(run, tmp_path):
    calls, _ = run(DISPLAY=":0")
    assert "venv" in calls and "pip install" in calls and "compileall" in calls and calls.endswith("medclust demo\n")
    assert run("ct", "a scan", "-o", "out") == ("medclust ct a scan -o out\n", "")
    with (tmp_path / "my checkout/packaging/constraints.txt").open("a") as pins:
        pins.write("newer==1\n")
    calls, _ = run("test", "-q")
    assert ".[dev,train]" in calls and "-Im venv" not in calls and calls.endswith("python -m pytest -q\n")
    assert "pip install" in run("--help")[0]


def test_a_moved_checkout_or_another_python_gets_a_new_environment(run, tmp_path):
    run("--help")
    assert "python3.13 -Im venv" in run("--help", MEDCLUST_PYTHON="python3.13")[0]
    assert run("--help", MEDCLUST_PYTHON="python3.13")[0] == run("--help")[0] == "medclust --help\n"
    assert "is not Python 3.11" in run("--help", MEDCLUST_PYTHON="false", status=1)[1]
    (tmp_path / "my checkout").rename(tmp_path / "my")
    assert "-Im venv" in run("--help", checkout="my")[0]


def test_without_a_display_it_says_so_and_segments_the_demo(run):
    calls, said = run()
    assert "no display" in said and "medclust ct demo -o" in calls


def test_root_gets_missing_packages_installed_and_others_get_the_command(run):
    assert (
        "apt-get install -y python3.11-venv" in run(MEDCLUST_PYTHON="python3", NO_VENV="yes", WHO="1000", status=1)[1]
    )
    assert "python3.11-venv" in run(MEDCLUST_PYTHON="python3", NO_VENV="yes")[0]
    calls, said = run(DISPLAY=":0", ABSENT="libxcb-cursor", WHO="1000", status=1)
    assert calls == "" and "apt-get install -y libxcb-cursor0\n" in said
    assert "--no-install-recommends libxcb-cursor0\n" in run(DISPLAY=":0", ABSENT="libxcb-cursor")[0]
    assert "apt-get" not in run("test", ABSENT="libxcb-cursor")[0]
    assert run("ct", "scan", ABSENT="libEGL", WHO="1000")[0] == "medclust ct scan\n"

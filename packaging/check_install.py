"""Installs the last commit into a new environment, from a wheel and then from a git URL, and smoke-tests each."""

import subprocess
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path

from smoke_test import smoke_test

ROOT = Path(__file__).resolve().parents[1]

with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    venv.create(folder / "environment", with_pip=True)
    scripts = Path(sysconfig.get_path("scripts", "venv", {"base": folder / "environment"}))

    def pip(*arguments: str | Path) -> None:
        print("pip", *arguments, flush=True)
        subprocess.run([scripts / "python", "-m", "pip", "--quiet", *arguments], cwd=folder, check=True)

    # A clone, because a build in the checkout would also pack what earlier builds left there.
    subprocess.run(["git", "clone", "--quiet", ROOT, folder / "clone"], check=True)
    pip("wheel", "--no-deps", "./clone")
    for source in (next(folder.glob("*.whl")), f"git+{ROOT.as_uri()}"):
        pip("install", source)  # with no pins and no extras, as most users will
        smoke_test(scripts / ("medclust.exe" if sys.platform == "win32" else "medclust"))
        pip("uninstall", "--yes", "medclust")

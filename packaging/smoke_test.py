"""Runs an installed or built `medclust` through every kind of work, far from the checkout: smoke_test.py PROGRAM"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pydicom

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from medclust_gui.ct.phantom.head import make_phantom
from tests.formats.ct.dicom_builder import compress, write_series

CODECS = ("JPEGLosslessProcess14_1", "JPEGLSLossless", "JPEG2000Lossless", "RLELossless")
PATIENCE_S = 120


def smoke_test(program: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        environment = {key: value for key, value in os.environ.items() if not key.startswith("PYTHON")}
        environment["MEDCLUST_HOME"] = str(folder / "home")
        if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY"))):
            environment["QT_QPA_PLATFORM"] = "offscreen"

        def start(*arguments: str) -> subprocess.Popen:
            print("medclust", *arguments, flush=True)
            return subprocess.Popen([program, *arguments], cwd=folder, env=environment, stdout=subprocess.DEVNULL)

        def run(*arguments: str) -> None:
            assert start(*arguments).wait(PATIENCE_S) == 0

        write_inputs(folder)
        run("ct", "head", "demo", "-o", "ct", "--seg", "--report")  # two inputs, so workers start
        check_ct(folder / "ct" / "head")
        run("ct", "head", "-o", "follow-up", "--prior", "head", "--anatomy")
        run("agree", "ct", "follow-up", "-o", "agreement")
        run("eeg", "clip_raw.fif" if has_mne(program) else "demo", "-o", "eeg", "--report", "--denoising")
        run("table", "cohort.csv", "-o", "table", "--xlsx")
        run("table", "table/cohort/tables.xlsx", "-o", "workbook")
        run("risk", "trial.sav", "-o", "survival", "--target", "died", "--time", "days", "--repeats", "1")
        run("table", "demo", "-o", "choosing", "--validity", "--compare")
        for command in ("risk", "tree"):
            run(command, "demo", "-o", command, "--target", "Poor outcome", "--repeats", "1", "--report", "--plots")
        for case in ("head", "eeg/*/*.medclust", "risk/demo/demo.medclust"):
            path = next(folder.glob(case))
            check_window(start(str(path)), path, folder / "home")
    print(f"{program} works.")


def has_mne(program: Path) -> bool:
    """The app has it; an install without extras does not."""
    return any(program.parent.glob("_internal/mne"))


def write_inputs(folder: Path) -> None:
    import mne
    import pandas
    import pyreadstat

    from medclust_gui.eeg.demo import demo_recording

    for index, path in enumerate(sorted(write_series(make_phantom(size=256).volume, folder / "head").iterdir())):
        compress(path, CODECS[index % len(CODECS)])
    about = mne.create_info(["C3", "C4", "O1", "O2"], 256, "eeg")
    samples = demo_recording().read(range(4), 0, 60 * 256) * 1e-6
    mne.io.RawArray(samples, about, verbose="error").save(folder / "clip_raw.fif", verbose="error")
    # Long enough for Arrow to split it, and in an encoding that must be detected.
    rows = "".join(f"{30 + row * 7 % 50};{row * 3 % 11},5;{'été' if row % 3 else 'hiver'}\n" for row in range(12_000))
    (folder / "cohort.csv").write_text("âge;glycémie;saison\n" + rows, encoding="cp1252")
    trial = [(40 + row * 7 % 45, 5 + row * 37 % 300, int(row % 3 == 0)) for row in range(120)]
    pyreadstat.write_sav(pandas.DataFrame(trial, columns=["age", "days", "died"]), folder / "trial.sav")


def check_ct(results: Path) -> None:
    findings = json.loads((results / "summary.json").read_bytes())["findings"]
    assert [finding["side"] for finding in findings] == ["left"], findings
    assert pydicom.dcmread(results / "seg.dcm").pixel_array.any()
    pdf = (results / "report.pdf").read_bytes()
    assert pdf.startswith(b"%PDF") and b"/FontFile" in pdf and b"/Image" in pdf


def check_window(window: subprocess.Popen, case: Path, home: Path) -> None:
    """The window lists a case among its recent ones once it shows it."""
    deadline = time.monotonic() + PATIENCE_S
    try:
        while not any(case.name in path.read_text(errors="replace") for path in home.rglob("*.ini")):
            assert window.poll() is None and time.monotonic() < deadline, "the window did not open the case"
            assert not any(home.glob("logs/*")), (home / "logs" / "errors.log").read_text()
            time.sleep(0.2)
        time.sleep(3)  # for the analysis and the first drawing
        assert window.poll() is None, "the window closed by itself"
        assert not any(home.glob("logs/*")), (home / "logs" / "errors.log").read_text()
    finally:
        window.kill()
        window.wait()


if __name__ == "__main__":
    smoke_test(Path(sys.argv[1]).absolute())

"""Runs the installed `medclust` command in a folder, as a user's shell does."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

from tests.exported import read_rows

MEDCLUST = Path(sys.executable).with_name("medclust")
PATIENCE_S = 180


class Shell:
    """`watch` is the folder that steers hooks/sitecustomize.py."""

    def __init__(self, folder, watch):
        self.folder, self.watch = folder, watch
        self.environment = os.environ | {"PYTHONPATH": str(Path(__file__).with_name("hooks")), "WATCH": str(watch)}
        self.environment["DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT"] = "5s"
        self._started = []

    def start(self, *arguments, program=MEDCLUST, **environment):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = psutil.Popen(
            [str(program), *map(str, arguments)],
            cwd=self.folder,
            env=self.environment | environment,
            start_new_session=True,
            encoding="utf-8",
            errors="replace",
            **pipes,
        )
        self._started.append(process)
        return process

    def finish(self, process, status=0):
        """What it printed, having checked its exit status and that it printed no traceback."""
        said = "".join(process.communicate(timeout=PATIENCE_S))
        assert process.returncode == status, said
        assert "Traceback" not in said and "unexpected error" not in said, said
        return said

    def __call__(self, *arguments, status=0, **others):
        return self.finish(self.start(*arguments, **others), status)

    def close(self):
        for process in self._started:
            with suppress(psutil.NoSuchProcess):
                for each in [*process.children(recursive=True), process]:
                    each.kill()

    def start_held(self, *arguments):
        """Start a command, and return it with the process that is about to finish the case named `slow`."""
        (self.watch / "hold").touch()
        return self.start(*arguments), self.next_held()

    def next_held(self):
        note = self.watch / "held"
        wait_until(lambda: note.exists() and note.read_text().endswith("\n"))
        held = psutil.Process(int(note.read_text()))
        note.unlink()
        return held

    def release(self):
        (self.watch / "hold").unlink()

    @property
    def hosts_reached(self):
        notes = self.watch / "network"
        return set(notes.read_text().split()) if notes.exists() else set()

    def results(self, output="out"):
        return sorted(each.name for each in (self.folder / output).glob("[!.]*") if each.is_dir())

    def summary(self, case, output="out"):
        return json.loads((self.folder / output / case / "summary.json").read_bytes())

    def rows(self, name):
        return read_rows(self.folder / name)

    def spreadsheet(self, output="out"):
        return {row["case"]: row for row in self.rows(f"{output}/medclust-batch.csv")}

    def table(self, name, rows=40):
        """Write a small table, which its number of rows tells from any other."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        values = np.random.default_rng(rows).normal((60, 7), (9, 1), (rows, 2))
        path.write_text("age,glucose\n" + "".join(f"{age:.1f},{glucose:.2f}\n" for age, glucose in values))
        return name


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}

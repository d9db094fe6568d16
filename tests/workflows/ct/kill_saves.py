"""Kills a process that saves without pause, again and again, and counts what each kill leaves. It forks, so it runs
in a process of its own, free of the tests' threads."""

import itertools
import json
import os
import random
import signal
import sys
import time
from pathlib import Path

from medclust_gui.review.project import Headline, load_project, save_project
from medclust_gui.workflows.registry import kind_named

folder, kills = Path(sys.argv[1]), int(sys.argv[2])
target = folder / "case.medclust"
projects = [load_project(folder / f"{name}.medclust", kind_named) for name in ("signed", "draft")]


def save(project):
    save_project(target, project.origin, project.state, Headline(""))


began = time.perf_counter()
save(projects[1])
one_save = time.perf_counter() - began
counts, draw = {"draft": 0, "signed": 0, "midway": 0}, random.Random(0)
for _ in range(kills):
    started, signal_start = os.pipe()
    if (child := os.fork()) == 0:
        os.write(signal_start, b"!")
        for project in itertools.cycle(projects):
            save(project)
    os.read(started, 1)
    time.sleep(draw.uniform(0, 4 * one_save))
    os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)
    os.close(started)
    os.close(signal_start)
    counts["midway"] += any(folder.glob(".medclust-partial-*"))
    counts["signed" if load_project(target, kind_named).state.signature else "draft"] += 1
print(json.dumps(counts))

"""Keys and strokes in any order, without waiting for the work that they start."""

import random

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from medclust_gui.ct.labels import Label
from medclust_gui.workflows.ct.results import counted_findings, sizes_by_name
from medclust_gui.workflows.opening import open_study, save_study
from tests.workflows.ct.cases import series

KEYS = [
    *"ARNPW.,VGGBBELDKSIOTFYUXMHCJQ",
    *("Shift+A", "Shift+J", "Shift+K", "Shift+L", "Shift+U", "Ctrl+Shift+J"),
    "Up",
    "Down",
    "Del",
    "Ctrl+Z",
    "Ctrl+Z",
    "Ctrl+Y",
    "Ctrl+K",
    "Ctrl+T",
    "Ctrl+M",
    "Esc",
]
SETTINGS = [
    {"clusters": 2},
    {"clusters": 5},
    {"algorithm": "hcm"},
    {"strength": 1.5},
    {"whole_image": True},
    {"whole_image": False},
]


@pytest.mark.parametrize("seed", range(2))
def test_the_case_stays_consistent_and_undoes_to_its_start(driver, tmp_path, seed):
    driver.open(series(tmp_path / "scan"))
    driver.answers += ["OK"] * 200
    draw, session, workspace, start = random.Random(seed), driver.session, driver.workspace, driver.study.labels
    pane, left = workspace.axial, Qt.MouseButton.LeftButton

    def stroke():
        places = [QPoint(draw.randrange(pane.width()), draw.randrange(pane.height())) for _ in range(3)]
        QTest.mousePress(pane, left, pos=(places[0] + pane.rect().center()) / 2)
        QTest.mouseMove(pane, places[1])
        QTest.mouseRelease(pane, left, pos=places[2])

    def key():
        driver.activate()
        QTest.keySequence(pane, QKeySequence(draw.choice(KEYS)))

    acts = {
        key: 10,
        stroke: 5,
        lambda: workspace.toolbox.target.setCurrentIndex(draw.randrange(workspace.toolbox.target.count())): 1,
        lambda: session.change_settings(**draw.choice(SETTINGS)): 1,
        lambda: session.select(at for at in range(len(session.study.partition.clusters)) if draw.random() < 0.4): 1,
        driver.settle: 1,
    }
    for act in draw.choices(list(acts), list(acts.values()), k=120):
        act()
        QApplication.processEvents()
    driver.settle()
    study = driver.study
    assert sizes_by_name(study)["Infarct"] == pytest.approx(
        sum(each.volume_ml for each in counted_findings(study, blood=False))
    )
    save_study(study, tmp_path / "case.medclust")
    assert np.array_equal(open_study(tmp_path / "case.medclust").labels, study.labels)
    while session.history.undo_label:
        session.undo()
    driver.settle()
    assert np.array_equal(driver.study.labels, start) and Label.INFARCT in start

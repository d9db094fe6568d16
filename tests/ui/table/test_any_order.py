"""Clicks and keys in any order, without waiting for the work that they start."""

import random

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox

from medclust_gui.cohort.demo import OUTCOME, SUBTYPE
from medclust_gui.cohort.table import Role
from medclust_gui.ui.table.choosing import set_role
from medclust_gui.workflows.export import summarise

KEYS = [*"12367", "Alt+M", "Alt+K", "Alt+D", "Alt+L", "Ctrl+F", "Alt+C", "Ctrl+M", "Ctrl+K", "Ctrl+T", "Esc", "Down"]
KEYS += ["Ctrl+Z", "Ctrl+Z", "Ctrl+Y", "F2", "Return"]
SETTINGS = [{"clusters": 2}, {"clusters": 5}, {"algorithm": "hcm"}, {"algorithm": "rfcm"}, {"where": ("Age>200",)}]


def what_is_shown(driver):
    workspace = driver.workspace
    cells = workspace.show_page("Rows").cells
    driver.settle()
    columns = workspace.columns.list
    return {
        "summary": summarise(driver.study),
        "labels": driver.study.labels.tolist(),
        "grid": (cells.clusters.labels.tolist(), list(cells.clusters.titles)),
        "roles": [columns.topLevelItem(at).text(1) for at in range(columns.topLevelItemCount())],
        "target": workspace.bar.target.currentText(),
        "problem": driver.session.problem,
    }


@pytest.mark.parametrize("seed", range(2))
def test_undoing_everything_returns_to_the_start(driver, seed):
    driver.open_demo("table")
    draw, session, workspace, start = random.Random(seed), driver.session, driver.workspace, what_is_shown(driver)
    names = driver.study.source.table.names

    def answer(dialog):
        for box in dialog.findChildren(QComboBox):
            box.setCurrentIndex(draw.randrange(max(box.count(), 1)))
        dialog.accept()

    def key():
        driver.activate()
        QTest.keySequence(QApplication.focusWidget() or driver.window, QKeySequence(draw.choice(KEYS)))

    def click():
        view = workspace.rows.scatter.viewport()
        QTest.mouseClick(view, Qt.MouseButton.LeftButton, pos=QPoint(draw.randrange(600), draw.randrange(200)))

    def cell_menu():
        cells = workspace.rows.cells
        menu = workspace.rows.cell_menu(draw.randrange(-1, cells.rowCount()), draw.randrange(2, cells.columnCount()))
        draw.choice(menu.actions()).trigger()

    def choose_target():
        workspace.bar.target.activated.emit(names.index(draw.choice([OUTCOME, SUBTYPE, "Smoker"])) + 1)

    def settle_a_cell():
        for button in workspace.show_page("Check").answers[draw.randrange(2) :][:1]:
            button.click()

    def grow_a_tree():
        page = workspace.show_page("Tree")
        page.run(page.settings)

    def select():
        session.select(at for at in range(len(session.study.partition.clusters)) if draw.random() < 0.5)

    acts = {
        key: 12,
        click: 1,
        cell_menu: 2,
        choose_target: 2,
        settle_a_cell: 1,
        grow_a_tree: 1,
        select: 3,
        lambda: set_role(session, [draw.choice(names)], draw.choice(list(Role))): 1,
        lambda: session.change_settings(**draw.choice(SETTINGS)): 2,
        driver.settle: 2,
    }
    driver.answers += [answer] * 500
    for act in draw.choices(list(acts), list(acts.values()), k=60):
        act()
        QApplication.processEvents()
    if seed % 2:  # undo while work is still under way
        session.change_settings(where=(), role=(), missing=(), target=OUTCOME, group=(), exclude=(), event=())
        grow_a_tree()
    else:
        driver.settle()
    for _ in range(200):
        session.undo()
    driver.settle()
    assert not session.history.undo_label
    np.testing.assert_equal(what_is_shown(driver), start)

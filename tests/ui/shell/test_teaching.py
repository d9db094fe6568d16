"""The real window: names given in one case arrive in the next, and readers are kept apart and then compared."""

from threading import Event

import pytest
from edfio import EdfAnnotation
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QCheckBox, QLineEdit

from medclust_gui import export_study, findings_of, like, open_study, save_study
from medclust_gui.cli.main import main
from medclust_gui.eeg.labelling import Span
from medclust_gui.review.teaching.scheme import read_scheme
from medclust_gui.ui.ct.overlays import legend
from medclust_gui.ui.eeg.opinions import ReaderLanes
from medclust_gui.ui.readers.differences import DifferencesPage
from medclust_gui.ui.shell import teaching
from medclust_gui.workflows.eeg.review import labelled, review_of
from tests.eeg.builders import noise, write_edf
from tests.workflows.ct.cases import accepted
from tests.workflows.taught_cases import GROUPS, names_by_row, true_names, write_cohort, write_head, write_recording


def name_cluster(driver, at, name):
    panel = driver.window.case.clusters
    driver.session.select([at])
    driver.press("F2")
    QTest.keyClicks(panel.name.lineEdit(), name)
    QTest.keyClick(panel.name.lineEdit(), Qt.Key.Key_Return)
    driver.settle()


def listed(driver):
    tree = driver.window.case.clusters.list
    return [tree.topLevelItem(at).text(0) for at in range(tree.topLevelItemCount())]


def teach_and_open(driver, path):
    driver.press("Ctrl+U")
    driver.answers.append("Discard")
    driver.open(path)


def test_a_tissue_passes_to_the_next_head(driver, tmp_path):
    driver.open(write_head(tmp_path / "first", 0))
    driver.session.select([1])
    driver.press("Ctrl+T")
    name_cluster(driver, 1, "Leukoaraiosis")
    teach_and_open(driver, write_head(tmp_path / "second", 1))
    assert sorted(listed(driver)) == ["CSF ?", "Grey matter ?", "Leukoaraiosis ?", "White matter ?"]
    assert driver.window.case.clusters.name.findText("Leukoaraiosis") >= 0
    assert not driver.session.unsaved


def test_subgroups_pass_to_the_next_table_and_a_saved_correction_to_the_third(driver, tmp_path):
    truth = write_cohort(tmp_path / "first.csv", 0)
    groups = GROUPS | {"Ketotic": (40, 25.0)}
    truths = [write_cohort(tmp_path / f"{seed}.csv", seed, groups) for seed in (1, 2)]
    driver.open(tmp_path / "first.csv")
    for at, name in true_names(driver.study, truth).items():
        name_cluster(driver, at, name)
    teach_and_open(driver, tmp_path / "1.csv")
    assert listed(driver)[0] == "Unnamed ?"
    assert sorted(listed(driver)[1:]) == ["Diabetic ?", "Old ?", "Young ?"]
    tree = driver.window.case.clusters.list
    tree.setCurrentItem(tree.topLevelItem(0))
    name_cluster(driver, *driver.session.selected, "Ketotic")
    assert names_by_row(driver.study).tolist() == truths[0].tolist()
    driver.save(tmp_path / "1.medclust")
    driver.open(tmp_path / "2.csv")
    assert names_by_row(driver.study).tolist() == truths[1].tolist()

    driver.paths.append(tmp_path / "names.medscheme")
    driver.window.teaching.save.trigger()
    driver.answers.append("Stop")
    driver.window.teaching.forget.trigger()
    driver.settle()
    assert "Ketotic ?" not in listed(driver)
    driver.paths.append(tmp_path / "names.medscheme")
    driver.window.teaching.add.trigger()
    driver.settle()
    assert "Ketotic ?" in listed(driver)


def test_a_correction_to_an_example_reaches_the_scheme_and_the_next_case(driver, tmp_path):
    for seed in (0, 1):
        write_cohort(tmp_path / f"{seed}.csv", seed)
    driver.open(tmp_path / "0.csv")
    name_cluster(driver, 0, "Mistaken")
    driver.press("Ctrl+U")
    name_cluster(driver, 0, "Frail")
    driver.paths.append(tmp_path / "names.medscheme")
    driver.window.teaching.save.trigger()
    driver.settle()
    assert read_scheme(tmp_path / "names.medscheme").names == ["Frail"]
    driver.save(tmp_path / "0.medclust")
    driver.open(tmp_path / "1.csv")
    assert {"Frail ?", "Mistaken ?"} & set(listed(driver)) == {"Frail ?"}


def test_a_seizure_is_proposed_in_the_next_recording_and_counts_once_accepted(driver, tmp_path):
    driver.open(write_recording(tmp_path / "first.edf", 0, seizure=(10, 30)))
    segments, labels = driver.study.run.prepared.segments, driver.study.partition.labels
    ictal = (segments.middle > 10) & (segments.middle < 30)
    for at in set(labels.tolist()):
        name_cluster(driver, at, "Seizure" if ictal[labels == at].mean() > 0.5 else "Background")
    teach_and_open(driver, write_recording(tmp_path / "second.edf", 1, seizure=(45, 70)))
    assert {"Seizure ?", "Background ?"} <= set(listed(driver))
    assert review_of(driver.study).events == ()
    assert "not among your events: Seizure" in driver.study.kind.suggestions(driver.study)[0]
    proposals = driver.window.case.clusters.proposals
    proposals.list.setCurrentItem(proposals.list.topLevelItem(0))
    proposals.accept.click()
    (event,) = review_of(driver.study).events
    assert (event.name, event.onset, event.duration) == ("Seizure", pytest.approx(45, abs=2), pytest.approx(25, abs=3))
    assert proposals.isHidden()
    assert not any("Proposed" in line for line in driver.study.kind.suggestions(driver.study))


def test_a_batch_in_the_window_is_taught_as_the_command_and_a_script_are(driver, tmp_path):
    truth = write_cohort(tmp_path / "first.csv", 0)
    first = open_study(tmp_path / "first.csv").with_settings(clusters=3, algorithm="fcm").analysed()
    save_study(first.named(true_names(first, truth)), tmp_path / "first.medclust")
    (tmp_path / "cases").mkdir()
    for seed in (1, 2):
        write_cohort(tmp_path / f"cases/{seed}.csv", seed)
    (tmp_path / "cases/other.csv").write_text((tmp_path / "first.csv").read_text().replace("age,glucose", "a,b"))
    driver.paths.append(tmp_path / "first.medclust")
    driver.window.teaching.add.trigger()  # with no case open
    driver.settle()
    for _ in range(2):  # the second time, with one more example, nothing is done again
        driver.answers.append("Analyse all")
        driver.open(tmp_path / "cases")
        driver.press("Ctrl+K")
        driver.press("Ctrl+S")
    example = str(tmp_path / "first.medclust")
    assert main(["table", str(tmp_path / "cases/2.csv"), "--like", example, "-o", str(tmp_path / "out")]) == 0
    studies = [open_study(tmp_path / folder / "2/2.medclust") for folder in ("cases-results", "out")]
    studies.append(like(open_study(tmp_path / "cases/2.csv"), example).analysed())
    window, command, script = ((s.state.settings, names_by_row(s).tolist(), s.kind.colours(s)) for s in studies)
    assert window == command == script
    assert window[0].algorithm == "fcm"
    assert sorted(path.stem for path in tmp_path.glob("cases-results/*/*.medclust")) == ["1", "2", "other"]


def test_a_draft_takes_the_settings_of_later_examples_unless_it_has_its_own(driver, tmp_path):
    truth = write_cohort(tmp_path / "t.csv", 0)
    study = open_study(tmp_path / "t.csv")
    save_study(study.analysed(), tmp_path / "usual.medclust")
    save_study(study.with_settings(algorithm="hcm").analysed(), tmp_path / "own.medclust")
    first = study.with_settings(clusters=3, algorithm="fcm").analysed()
    save_study(first.named(true_names(first, truth)), tmp_path / "first.medclust")
    driver.open(tmp_path / "first.medclust")
    driver.press("Ctrl+U")
    for name, algorithm in (("usual", "fcm"), ("own", "hcm")):
        driver.open(tmp_path / f"{name}.medclust")
        assert (driver.study.run.settings.algorithm, driver.session.unsaved) == (algorithm, False)
        assert names_by_row(driver.study).tolist() == truth.tolist()


def read_blinded(driver, name, folder, unaided):
    def fill_in(dialog):
        dialog.findChild(QLineEdit).setText(name)
        dialog.findChild(QCheckBox).setChecked(unaided)
        dialog.accept()

    driver.answers.append(fill_in)
    driver.paths += [folder / "cases", folder / "study"]
    driver.window.readers.blinded.trigger()
    driver.settle()


def compare(driver, *folders):
    driver.window.readers.compare.trigger()
    page = driver.window.readers.page
    for folder in folders:
        driver.paths.append(folder)
        page.add.click()
    driver.settle()
    return page


def test_a_blinded_reader_sees_neither_the_algorithm_nor_a_colleague(driver, tmp_path):
    scan = write_head(tmp_path / "cases" / "head", 0)
    colleague = accepted(open_study(scan).analysed()).signed("Ann")
    (tmp_path / "study/Ann").mkdir(parents=True)
    save_study(colleague, tmp_path / "study/Ann/head.medclust")
    assert findings_of(colleague)

    read_blinded(driver, "Bob", tmp_path, unaided=True)
    readers = driver.window.readers
    assert (findings_of(driver.study), readers.compare.isEnabled()) == ((), False)
    driver.open(tmp_path / "study/Ann/head.medclust")
    assert (findings_of(driver.study), driver.study.state.signature) == ((), None)
    driver.sign("Bob")
    assert [each.status for each in readers.list.assigned] == ["signed"]
    driver.open(tmp_path / "study/Ann/head.medclust")
    assert driver.study.state.signature.reviewer == "Bob"
    readers.list.end.click()

    page = compare(driver, tmp_path / "study/Ann", tmp_path / "study/Bob")
    assert "Dice 0.00" in page.verdict.text()
    page.open.click()
    driver.settle()
    assert driver.study.state.signature.reviewer == "Ann"
    assert driver.workspace.second.rows[0].dice == 0
    assert "Orange: only Ann\nBlue: only Bob" in legend(driver.workspace.viewing)


def test_a_blinded_reader_sees_a_recordings_annotations_only_on_asking(driver, tmp_path):
    (tmp_path / "cases").mkdir()
    write_edf(tmp_path / "cases/r.edf", noise(19, 20), annotations=[EdfAnnotation(2, 5, "Seizure, says Ann")])
    read_blinded(driver, "Bob", tmp_path, unaided=False)
    viewer, notes = driver.workspace.viewer, driver.workspace.review.notes.rows
    assert (viewer.page.annotations, notes.entries) == (False, ())
    driver.press("Shift+A")
    assert (viewer.page.annotations, notes.entries[0].text) == (True, "Seizure, says Ann")


def test_a_contested_recording_opens_with_both_opinions(driver, tmp_path):
    study = open_study(write_recording(tmp_path / "r.edf", 0)).with_settings(clusters=2).analysed()
    for reader, end in (("ann", 50), ("bob", 60)):
        (tmp_path / reader).mkdir()
        save_study(labelled(study, [Span(40, end)], "Seizure"), tmp_path / reader / "r.medclust")
    compare(driver, tmp_path / "ann", tmp_path / "bob").open.click()
    driver.settle()
    table, traces = driver.window.findChild(DifferencesPage).table, driver.workspace.traces
    assert [table.item(0, at).text() for at in range(1, 4)] == ["10.0", "(none)", "Seizure"]
    driver.workspace.viewer.select([])
    driver.workspace.viewer.change_page(start=45)
    layout, lanes = traces.page_layout, driver.window.findChild(ReaderLanes).grab().toImage()
    agreed, disputed = (round(layout.x_of(time)) for time in (49.4, 53.4))
    (ann, bob), (ann_later, bob_later) = ([lanes.pixelColor(x, y) for y in (2, 20)] for x in (agreed, disputed))
    assert ann == bob == bob_later != ann_later
    shown, top = traces.grab().toImage(), round(layout.area.top()) + 1
    assert shown.pixelColor(disputed, top).red() > shown.pixelColor(agreed, top).red()


def test_a_contested_table_lists_the_disputed_rows_with_each_readers_name(driver, tmp_path):
    truth = write_cohort(tmp_path / "t.csv", 0)
    study = open_study(tmp_path / "t.csv").with_settings(clusters=3).analysed()
    names = true_names(study, truth)
    export_study(study.named(names), tmp_path / "ann/t")
    export_study(study.named({**names, 0: "Frail"}), tmp_path / "bob/t", anonymous=True)
    compare(driver, tmp_path / "bob", tmp_path / "ann").open.click()
    driver.settle()
    cells = driver.workspace.rows.cells
    assert cells.rows.tolist() == (truth == names[0]).nonzero()[0].tolist()
    assert [(cells.heading(at)[0], cells.cell(0, at).text) for at in (0, 1)] == [("bob", "Frail"), ("ann", names[0])]
    assert cells.heading(2)[0] == "Cluster"


def test_examples_that_are_forgotten_while_their_scheme_is_written_are_in_it(driver, tmp_path, monkeypatch):
    for seed in (0, 1):
        write_cohort(tmp_path / f"{seed}.csv", seed)
    driver.open(tmp_path / "0.csv")
    name_cluster(driver, 0, "Frail")
    teach_and_open(driver, tmp_path / "1.csv")
    forgotten, write = Event(), teaching._shared
    monkeypatch.setattr(teaching, "_shared", lambda *given: forgotten.wait(60) and write(*given))
    driver.paths.append(tmp_path / "names.medscheme")
    driver.window.teaching.save.trigger()
    driver.answers.append("Stop")
    driver.window.teaching.forget.trigger()
    forgotten.set()
    driver.settle()
    assert read_scheme(tmp_path / "names.medscheme").names == ["Frail"]

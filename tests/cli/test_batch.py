"""Several inputs: the spreadsheet, bad cases, interruptions and dying workers."""

import os
import signal

import psutil
import pytest

from medclust_gui.ct.phantom.head import make_phantom
from medclust_gui.workflows.opening import open_study, save_study
from tests.cli.shell import contents, wait_until
from tests.formats.ct.dicom_builder import write_series


def test_a_folder_of_patients_with_a_bad_case_and_the_results_inside(medclust, tmp_path):
    for name in ("fresh", "chronic", "damaged"):
        volume = make_phantom(name.replace("damaged", "fresh"), slices=14, size=192).volume
        series = write_series(volume, tmp_path / "study" / name / "CT", seed=name, PatientID=name)
    for path in series.iterdir():
        os.truncate(path, 5000)
    (tmp_path / "study/fresh/summary.json").write_text("{}")  # some other program's
    arguments = ("ct", "study", "-o", "study/out", "--seg")
    assert "2 done, 1 refused" in medclust(*arguments, status=2)
    sheet = medclust.spreadsheet("study/out")
    assert medclust.results("study/out") == ["chronic", "fresh"]
    assert sheet["damaged"]["status"] == "refused" and ".dcm" in sheet["damaged"]["finding"]
    for name, side in (("fresh", "left"), ("chronic", "right")):
        summary = medclust.summary(name, "study/out")
        assert side in sheet[name]["finding"] and sheet[name]["assessable"] == "yes"
        assert float(sheet[name]["volumes_ml.CSF"]) == pytest.approx(summary["volumes_ml"]["CSF"])
        assert open_study(tmp_path / f"study/out/{name}/{name}.medclust").source.volume.identity.patient_id == name
    assert "2 of 3 cases are already done" in medclust(*arguments, status=2)

    medclust("ct", "study/fresh", "-o", "alone")
    assert medclust.summary("fresh", "alone")["findings"] == medclust.summary("fresh", "study/out")["findings"]
    assert medclust.hosts_reached == set()


def test_a_rerun_redoes_only_what_has_changed(medclust):
    arguments = ("table", medclust.table("a.csv"), medclust.table("b.csv"), "-o", "out", "--workers", 1)
    medclust(*arguments)
    medclust.table("b.csv", rows=50)
    assert "out/a:" not in medclust(*arguments)
    assert [row["n_rows"] for row in medclust.spreadsheet().values()] == ["40", "50"]
    assert "out/a:" in medclust(*arguments, "--again")
    assert "already" not in medclust(*arguments, "--clusters", 2, "--anonymous")
    assert [row["n_clusters"] for row in medclust.spreadsheet().values()] == ["2", "2"]


def test_the_spreadsheet_follows_the_review_and_keeps_what_was_written_into_it(medclust, tmp_path):
    arguments = ("table", medclust.table("a.csv"), medclust.table("b.csv"), "-o", "out", "--workers", 1)
    medclust(*arguments)
    project = tmp_path / "out/a/a.medclust"
    save_study(open_study(project).merged([0, 1]).signed("Reader"), project)
    with (tmp_path / "out/medclust-batch.csv").open("a") as sheet:
        sheet.write("ask about b\n")
    for _ in range(2):
        medclust(*arguments)
    a, b = medclust.spreadsheet().values()
    assert (a["status"], a["n_clusters"], b["status"], b["n_clusters"]) == ("signed", "", "draft", "3")
    (kept,) = (tmp_path / "out").glob("*edited*")
    assert kept.read_bytes().endswith(b"ask about b\n")

    medclust("table", "out", "-o", "final", "--workers", 1)
    assert [row["n_clusters"] for row in medclust.spreadsheet("final").values()] == ["2", "3"]


@pytest.fixture
def three_cases(medclust):
    for name in ("a", "slow", "z"):
        medclust.table(f"{name}.csv")
    return "table", ".", "-o", "out", "--workers", 1


def test_after_a_kill_no_folder_is_half_done_and_the_same_command_resumes(medclust, tmp_path, three_cases):
    command, worker = medclust.start_held(*three_cases)
    command.kill()
    wait_until(lambda: has_ended(worker))
    assert medclust.results() == ["a"]
    first = (tmp_path / "out/a/summary.json").stat()
    medclust.release()
    assert "1 of 3 cases are already done" in medclust(*three_cases)
    assert list(medclust.spreadsheet()) == medclust.results() == ["a", "slow", "z"]
    assert (tmp_path / "out/a/summary.json").stat().st_mtime_ns == first.st_mtime_ns
    assert not list((tmp_path / "out").glob(".medclust-partial*"))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_ctrl_c_stops_at_once_and_leaves_only_whole_cases(medclust, tmp_path, three_cases):
    command, _ = medclust.start_held(*three_cases)
    os.killpg(command.pid, signal.SIGINT)
    assert "resumes" in medclust.finish(command, status=130)
    assert {path.parent.name for path in contents(tmp_path / "out")} == {"a"}


@pytest.mark.parametrize(("inputs", "name"), [(".", "SIGTERM"), ("slow.csv", "SIGTERM"), ("slow.csv", "SIGHUP")])
def test_other_signals_leave_nothing_half_written_either(medclust, tmp_path, three_cases, inputs, name):
    command, _ = medclust.start_held("table", inputs, *three_cases[2:])
    command.send_signal(signal.Signals[name])
    medclust.finish(command, status=128 + signal.Signals[name])
    assert {path.parent.name for path in contents(tmp_path / "out")} <= {"a"}


def test_what_a_kill_left_is_swept_by_any_later_run_but_a_running_command_keeps_its_draft(medclust, tmp_path):
    command, _ = medclust.start_held("table", medclust.table("slow.csv"), "-o", "out")
    medclust("table", medclust.table("a.csv"), "-o", "out")
    assert list((tmp_path / "out").glob(".medclust-partial*/slow/clusters.csv"))
    command.kill()
    command.wait()
    medclust("table", "gone.csv", "-o", "out", status=2)
    assert [each.name for each in (tmp_path / "out").iterdir()] == ["a"]


def test_two_equal_commands_at_once_both_end_cleanly(medclust, tmp_path, three_cases):
    commands = [medclust.start_held(*three_cases)[0] for _ in range(2)]
    medclust.release()
    for command in commands:
        assert "3 done, 0 refused" in medclust.finish(command)
    visible = sorted(each.name for each in (tmp_path / "out").iterdir() if each.name != ".medclust-batch-copy")
    assert visible == ["a", "medclust-batch.csv", "slow", "z"]


def test_namesakes_of_two_commands_at_once_are_both_kept(medclust):
    inputs = [medclust.table(f"p{rows}/slow.csv", rows) for rows in (31, 32)]
    commands = [medclust.start_held("table", each, "-o", "out")[0] for each in inputs]
    medclust.release()
    for command in commands:
        medclust.finish(command)
    assert sorted(medclust.summary(case)["n_rows"] for case in medclust.results()) == [31, 32]


def test_a_case_whose_worker_dies_gets_a_second_try(medclust, three_cases):
    command, worker = medclust.start_held(*three_cases)
    worker.kill()
    medclust.release()
    assert "3 done, 0 refused" in medclust.finish(command)
    assert medclust.results() == ["a", "slow", "z"]


def test_a_case_that_kills_every_worker_costs_only_itself(medclust, three_cases):
    command, worker = medclust.start_held(*three_cases)
    worker.kill()
    medclust.next_held().kill()
    assert "slow.csv: its worker died" in medclust.finish(command, status=2)
    assert [row["status"] for row in medclust.spreadsheet().values()] == ["draft", "refused", "draft"]

"""Which folder a case gets, and what is never overwritten."""

import shutil

from medclust_gui.workflows.opening import open_study, save_study
from tests.cli.shell import contents


def sign(project):
    save_study(open_study(project).named({0: "Frail"}).signed("Reader"), project)


def test_a_rerun_replaces_an_untouched_result(medclust, tmp_path):
    medclust("table", medclust.table("a.csv"), "-o", "out", "--xlsx")
    (tmp_path / "out/a/.DS_Store").touch()
    medclust("table", tmp_path / "a.csv", "-o", "out", "--clusters", 4)
    assert medclust.results() == ["a"] and medclust.summary("a")["n_clusters"] == 4
    assert not (tmp_path / "out/a/tables.xlsx").exists()


def test_another_command_takes_the_name_and_keeps_the_earlier_result(medclust):
    medclust("table", "demo", "-o", "out")
    medclust("tree", "demo", "-o", "out", "--target", "Poor outcome")
    assert medclust.results() == ["demo", "demo-table"]
    assert "auc" in medclust.summary("demo") and medclust.summary("demo-table")["n_clusters"] == 4


def test_reviewed_work_is_kept_and_its_project_can_be_exported(medclust, tmp_path):
    medclust("table", medclust.table("a.csv"), "-o", "out")
    sign(tmp_path / "out/a/a.medclust")
    reviewed = contents(tmp_path / "out/a")
    for _ in range(2):
        medclust("table", "a.csv", "-o", "out", "--clusters", 4)
    assert contents(tmp_path / "out/a") == reviewed
    _, second = medclust.results()
    assert medclust.summary(second)["n_clusters"] == 4

    medclust("table", "out/a/a.medclust", "-o", "final")
    assert medclust.summary("a", "final")["status"] == "signed"
    assert "Frail" in {row["cluster_name"] for row in medclust.rows("final/a/clusters.csv")}
    medclust("table", "out/a", "-o", "changed", "--clusters", 2)
    assert medclust.summary("a", "changed")["status"] == "draft"
    assert "another kind" in medclust("eeg", "out/a", "-o", "wrong", status=2)


def test_a_review_saved_while_its_case_is_redone_is_kept(medclust, tmp_path):
    medclust("table", medclust.table("slow.csv"), "-o", "out")
    command, _ = medclust.start_held("table", "slow.csv", "-o", "out", "--clusters", 4)
    sign(tmp_path / "out/slow/slow.medclust")
    reviewed = contents(tmp_path / "out/slow")
    medclust.release()
    assert "left as it is" in medclust.finish(command, status=2)
    assert contents(tmp_path / "out") == reviewed


def test_input_is_never_overwritten(medclust, tmp_path):
    medclust.table("a/a.csv")
    medclust("table", "a", "-o", ".")  # the result would be named as the input's own folder
    (result,) = set(medclust.results(".")) - {"a"}
    assert list((tmp_path / "a").iterdir()) == [tmp_path / "a/a.csv"]
    before = contents(tmp_path / result)
    medclust("table", "a/a.csv", f"{result}/clusters.csv", "-o", ".", "--clusters", 2, "--workers", 1)
    assert contents(tmp_path / result) == before


def test_namesakes_get_the_same_folders_in_any_order(medclust, tmp_path):
    names = {"p1/visit/labs.csv": 31, "p2/visit/Labs.csv": 32, "notes.csv": 33, "notes.txt": 34}
    for name, rows in names.items():
        medclust.table(name, rows)
    found = []
    for output, order in (("out", names), ("other", reversed(names))):
        medclust("table", *order, "./notes.csv", "-o", output, "--workers", 1)
        found.append({case: medclust.summary(case, output)["n_rows"] for case in medclust.results(output)})
    assert found[0] == found[1] and sorted(found[0].values()) == [31, 32, 33, 34]
    assert (found[0]["labs-p1"], found[0]["Labs-p2"]) == (31, 32)

    shutil.rmtree(tmp_path / "p2")
    medclust("table", "p1/visit/labs.csv", "-o", "out")
    assert medclust.results() == sorted(found[0])

import json

import openpyxl
import pytest

from medclust_gui.cli.main import main
from medclust_gui.workflows.export import summarise
from medclust_gui.workflows.opening import open_demo, open_study
from medclust_gui.workflows.table.derived import chosen_of, subgroups_of
from medclust_gui.workflows.table.edits import current_analyses
from tests.exported import pdf_text, read_rows

NAME = "Quillfeather"


def register():
    """Two plain groups, then a row with no data, a stray word and a formula."""
    lines = ["patient name;age;glucose;cluster;remark;stroke"]
    for at in range(40):
        old = at % 2
        glucose = f"{5 + 6 * old + at / 50:.2f}".replace(".", ",")
        lines.append(f"{NAME} {at};{40 + 40 * old + at % 7};{glucose};{'AB'[old]};seen by {NAME} {at // 2};{old}")
    return "\n".join([*lines, f"{NAME} X;?;n/a;;;1", f"=HYPERLINK(1);89+;Mrs {NAME};B;;1"])


@pytest.fixture
def run(tmp_path):
    def run(*flags):
        (tmp_path / "register.csv").write_text(register())
        assert (
            main(["table", str(tmp_path / "register.csv"), "-o", str(tmp_path / "out"), "--clusters", "2", *flags]) == 0
        )
        return next((tmp_path / "out").glob("*/summary.json")).parent

    return run


def test_every_row_is_exported_with_its_cluster(run, capsys):
    folder = run("--target", "stroke", "--xlsx")
    rows, summary = read_rows(folder / "clusters.csv"), json.loads((folder / "summary.json").read_text())
    assert list(rows[0])[:2] == ["row", "cluster"]
    assert [row["row"] for row in rows] == [str(number) for number in range(1, 43)]
    assert [row["cluster"] for row in rows] == [*"12" * 20, "", "2"]
    assert all(float(row["membership"]) > 0.9 for row in rows[:40])
    assert (rows[1]["glucose"], rows[1]["cluster (source)"]) == ("11.02", "B")
    assert (rows[41]["patient name"], rows[41]["age"], rows[41]["glucose"]) == ("'=HYPERLINK(1)", "89+", f"Mrs {NAME}")
    assert (summary["n_rows"], summary["n_columns"], summary["n_clusters"]) == (42, 6, 2)
    assert summary["clustered_columns"] == ["age", "glucose", "cluster"]
    assert (summary["agreement"]["accuracy"], summary["agreement"]["majority_accuracy"]) == (1, 21 / 41)
    assert NAME not in json.dumps(summary)
    assert "glucose, row 42: not a number" in capsys.readouterr().out
    assert [row["cell"] for row in read_rows(folder / "cells-to-check.csv")] == [f"Mrs {NAME}"]
    cell = openpyxl.load_workbook(folder / "tables.xlsx")["clusters"]["G43"]
    assert (cell.value, cell.data_type) == ("=HYPERLINK(1)", "s")


@pytest.mark.parametrize("flags", [(), ("--missing", "glucose=words"), ("--ignore", "patient name,glucose")])
def test_an_anonymous_export_holds_no_name(run, flags):
    folder = run("--anonymous", *flags)
    assert "age" in read_rows(folder / "clusters.csv")[0]
    assert [path.name for path in folder.iterdir() if NAME.encode() in path.read_bytes()] == []


def test_settling_a_stray_word_does_not_copy_it_into_the_summary(run):
    study = open_study(run() / "register.medclust")
    study = study.with_settings(missing=tuple(doubt.rule for doubt in chosen_of(study).doubts)).analysed()
    assert chosen_of(study).doubts == []
    assert NAME not in str(summarise(study))


def test_a_denoised_score_stands_beside_the_untreated_one(run):
    agreement = json.loads((run("--target", "stroke", "--denoiser", "pumping") / "summary.json").read_text())[
        "agreement"
    ]
    assert agreement["untreated_accuracy"] == 1


def test_the_experiment_reaches_the_tables_the_report_and_the_project(run):
    folder = run("--target", "stroke", "--experiment", "--report")
    assert len(read_rows(folder / "experiment.csv")) == 8
    text = pdf_text(folder / "report.pdf")
    assert all(part in text for part in ("Subgroups", "Agreement with stroke", "Subtype experiment"))
    assert NAME not in text
    study = open_study(folder / "register.medclust")
    assert subgroups_of(study).score.overall == 1
    assert list(current_analyses(study)) == ["experiment"]
    assert current_analyses(study.with_settings(ignore=("age",))) == {}


def test_a_name_stays_with_its_rows_under_a_filter():
    study = open_demo("table").with_settings(clusters=4).analysed()
    named_rows = set(study.run.prepared.cohort.rows[study.labels == 1])
    study = study.named({1: "Mine"}).with_settings(where=("Age>45",)).analysed()
    (mine,) = [at for at, cluster in enumerate(study.partition.clusters) if cluster.name == "Mine"]
    rows = set(study.run.prepared.cohort.rows[study.labels == mine])
    assert len(rows & named_rows) > 0.75 * len(rows)


def test_the_demo_finds_its_subtypes_without_being_shown_them():
    study = open_demo("table").analysed()
    assert not {"Subtype", "Poor outcome"} & {column.name for column in study.run.prepared.cohort.factors}
    assert subgroups_of(study.with_settings(target="Subtype").analysed()).score.overall > 0.9


def test_merging_adds_memberships_and_ends_the_doubt_between_the_parts():
    study = open_demo("table").analysed()
    assert subgroups_of(study).doubtful.sum() > 0
    merged = subgroups_of(study.merged([0, 1, 2, 3]))
    assert merged.doubtful.tolist() == [0]
    assert merged.membership == pytest.approx(1, abs=1e-3)

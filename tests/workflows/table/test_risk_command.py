import json

import numpy as np
import openpyxl
import pytest
from scipy import stats

from medclust_gui.cli.main import main
from medclust_gui.workflows.opening import open_study
from medclust_gui.workflows.table.risk import results as risk_results
from tests.cohort.prediction.builders import stroke_columns, write_table
from tests.exported import pdf_text, read_rows

COLUMNS = stroke_columns(200)
EVENT = COLUMNS["outcome"] == "yes"


def run(folder, *flags, **more):
    table = write_table(folder / "cohort.csv", COLUMNS | more)
    assert main(["risk", str(table), "-o", str(folder), "--target", "outcome", "--repeats", "1", *flags]) == 0
    return folder / "cohort", json.loads((folder / "cohort" / "summary.json").read_text(encoding="utf-8"))


def test_summary_and_tables_hold_the_right_numbers(tmp_path):
    folder, summary = run(tmp_path)
    assert summary["majority_accuracy"] == max(EVENT.mean(), 1 - EVENT.mean())
    assert len(summary["models"]) == 6
    assert all(0.55 < model[score] < 0.9 for model in summary["models"].values() for score in ("accuracy", "auc"))
    assert not summary["provisional"]
    ages = COLUMNS["age"]
    test = read_rows(folder / "tests.csv")[0]
    assert float(test["p"]) == pytest.approx(stats.mannwhitneyu(ages[EVENT], ages[~EVENT]).pvalue)
    printed = {row["Factor"]: row[f"outcome = yes (n={EVENT.sum()})"] for row in read_rows(folder / "table1.csv")}
    assert printed["age, mean (SD)"] == f"{ages[EVENT].mean():.1f} ({ages[EVENT].std(ddof=1):.1f})"
    smokers = COLUMNS["smoker"][EVENT] == "yes"
    assert printed["smoker = yes, n (%)"] == f"{smokers.sum()} ({smokers.mean():.1%})"
    odds = next(row for row in read_rows(folder / "odds-ratios.csv") if row["factor"] == "smoker")
    counts = stats.contingency.crosstab(COLUMNS["smoker"], EVENT).count
    assert float(odds["crude_or"]) == pytest.approx(stats.contingency.odds_ratio(counts, kind="sample").statistic)


def test_the_project_reopens_with_the_same_analysis(tmp_path):
    folder, summary = run(tmp_path)
    assert risk_results.headline(open_study(folder / "cohort.medclust").state.edits.risk) == summary["headline"]["text"]


def test_a_give_away_is_flagged_and_left_out_unless_it_is_named(tmp_path, capsys):
    status = np.where(EVENT, "dead", "home")
    folder, summary = run(tmp_path, status=status)
    assert [(each["column"], each["left_out"]) for each in summary["flagged_columns"]] == [("status", True)]
    assert max(model["auc"] for model in summary["models"].values()) < 0.9
    assert "Left out for giving outcome away: status" in capsys.readouterr().out
    folder, summary = run(tmp_path, "--columns", "age,status", status=status)
    assert read_rows(folder / "flagged-columns.csv")[0]["was"] == "used"
    assert summary["headline"]["text"].startswith("PROVISIONAL")


def test_the_report_and_workbook_keep_text_as_text(qapp, tmp_path):
    folder, _ = run(
        tmp_path, "--report", "--xlsx", **{"=SUM(A1)": COLUMNS["noise"][::-1], "<b>x": COLUMNS["age"][::-1]}
    )
    text = pdf_text(folder / "report.pdf")
    for words in (
        "Table 1",
        "Odds of outcome = yes",
        "Majority baseline",
        "Calibration",
        "normality.csv",
        "<b>x, per 10",
    ):
        assert words in text
    cells = [cell for sheet in openpyxl.load_workbook(folder / "tables.xlsx") for row in sheet for cell in row]
    assert {cell.data_type for cell in cells if str(cell.value).startswith("=SUM")} == {"s"}


@pytest.mark.parametrize("command", ["risk", "tree"])
@pytest.mark.parametrize(
    ("flags", "cause"),
    [([], '--target "outcome"'), (["--target", "noise"], "different values"), (["--target", "outcom"], "Did you mean")],
)
def test_a_target_that_will_not_do_is_refused(tmp_path, capsys, command, flags, cause):
    assert main([command, str(write_table(tmp_path / "cohort.csv", COLUMNS)), "-o", str(tmp_path), *flags]) == 2
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "cohort").exists()

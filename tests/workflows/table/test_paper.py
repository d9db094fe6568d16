"""What goes into a paper, from the command line."""

import json

import numpy as np
import pytest
from statsmodels.stats.proportion import proportion_confint

from medclust_gui import export_study, open_demo
from medclust_gui.cli.main import main
from medclust_gui.workflows.opening import open_study
from medclust_gui.workflows.table.analyses import with_risk_factors, with_tree
from medclust_gui.workflows.table.labelling import with_labels
from medclust_gui.workflows.table.results import analyses_of
from medclust_gui.workflows.table.risk.table_one import table_one
from tests.cohort.prediction.builders import followed_columns, write_table
from tests.exported import pdf_text, read_rows

COLUMNS = followed_columns()
COLUMNS["crp"] = np.exp(2 + COLUMNS["noise"][::-1]).round(1)
DIED = COLUMNS["died"] == "yes"


def run(folder, command, *flags):
    table = write_table(folder / "cohort.csv", COLUMNS)
    quick = [] if command == "table" else ["--repeats", "1"]
    assert main([command, str(table), "-o", str(folder), "--target", "died", *quick, *flags]) == 0
    return folder / "cohort", json.loads((folder / "cohort" / "summary.json").read_text(encoding="utf-8"))


def test_table_1_has_everyone_one_summary_a_factor_and_the_labels(qapp, tmp_path):
    labels = ["AGE=Age, years", "smoker:yes=Current", "died=Status", "died:yes=Dead", "days=Days >= 0"]
    folder, summary = run(tmp_path, "risk", "--time", "days", "--report", *(f"--label={each}" for each in labels))
    rows = read_rows(folder / "table1.csv")
    overall = {row["Factor"]: row["Overall (n=300)"] for row in rows if row["p"]}
    ages, (low, median, high) = COLUMNS["age"], np.quantile(COLUMNS["crp"], [0.25, 0.5, 0.75])
    smokers = COLUMNS["smoker"] == "yes"
    assert list(overall) == [
        "Age, years, mean (SD)",
        "smoker = Current, n (%)",
        "noise, mean (SD)",
        "crp, median (IQR)",
    ]
    assert overall["Age, years, mean (SD)"] == f"{ages.mean():.1f} ({ages.std(ddof=1):.1f})"
    assert overall["smoker = Current, n (%)"] == f"{smokers.sum()} ({smokers.mean():.1%})"
    assert overall["crp, median (IQR)"] == f"{median:.1f} ({low:.1f}–{high:.1f})"
    assert f"Status = Dead (n={DIED.sum()})" in rows[0]

    hazard = read_rows(folder / "hazard-ratios.csv")[0]
    assert hazard["factor"] == "age"  # files that programs read keep the table's names
    assert summary["survival"]["events"] == DIED.sum() and not summary["provisional"]
    text = pdf_text(folder / "report.pdf")
    for words in ("cohort.csv", "Hazard of Status = Dead", "Number at risk", "Days >= 0", "Current vs no"):
        assert words in text
    assert text.index(f"Age, years, per 10: {float(hazard['adjusted_hr']):.2f}") < text.index("Table 1")
    reopened = analyses_of(open_study(folder / "cohort.medclust"))["risk"]
    assert reopened.labelled.survival.hazards.ratios[0].label == "Age, years, per 10"


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("--label=agee=Age", "COLUMN=LABEL"),
        ("--label=smoker:maybe=Perhaps", 'no value "maybe"'),
        ("--unit=age=0", "above 0"),
        ("--unit=smoker=2", "is a category"),
        ("--adjust=died", "its role is target"),
    ],
)
def test_a_choice_that_does_not_fit_is_refused(tmp_path, capsys, flag, cause):
    table = write_table(tmp_path / "cohort.csv", COLUMNS)
    assert main(["risk", str(table), "-o", str(tmp_path), "--target", "died", flag]) == 2
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize("command", ["risk", "tree"])
def test_the_threshold_is_the_users_or_else_the_event_rate(tmp_path, command):
    def point(*flags):
        summary = run(tmp_path, command, "--ignore", "days", *flags)[1]
        return summary.get("models", {}).get("Logistic regression on all factors", summary)["at_threshold"]

    usual, strict = point(), point("--threshold", "0.8")
    assert (usual["threshold"], strict["threshold"]) == (round(DIED.mean(), 3), 0.8)
    assert strict["sensitivity"] < usual["sensitivity"] and strict["specificity"] > usual["specificity"]


def test_each_subgroup_has_its_rate_and_its_curve(qapp, tmp_path):
    folder, summary = run(tmp_path, "table", "--time", "days", "--report")
    assert "days" not in summary["clustered_columns"]
    clusters = np.array([int(row["cluster"]) for row in read_rows(folder / "clusters.csv")])
    rates, curves = read_rows(folder / "subgroup-outcomes.csv"), read_rows(folder / "subgroup-log-rank.csv")
    assert len(rates) == clusters.max()
    for number, (rate, curve) in enumerate(zip(rates, curves, strict=True), 1):
        own = DIED[clusters == number]
        expected = (own.mean(), *proportion_confint(own.sum(), len(own), method="wilson"))
        assert [float(rate[key]) for key in ("rate", "rate_low", "rate_high")] == pytest.approx(expected)
        assert (int(curve["n"]), int(curve["events"])) == (len(own), own.sum())
    text = pdf_text(folder / "report.pdf")
    assert "Rate of died = yes" in text and "log-rank" in text and "weak" in text.lower()


def test_rates_of_subgroups_made_from_follow_up_data_are_called_circular(tmp_path, capsys):
    table = write_table(tmp_path / "cohort.csv", COLUMNS | {"v9": np.where(DIED, COLUMNS["days"], np.nan)})
    assert main(["table", str(table), "-o", str(tmp_path), "--target", "died", "--columns", "age,v9"]) == 0
    assert "seem to give died away (v9)" in capsys.readouterr().out


def test_a_suggested_name_takes_the_labels_up_and_keeps_its_question_mark_until_confirmed(tmp_path):
    study = with_tree(open_demo("table").analysed(), explain=True, repeats=1)
    for name, shown in (("open", study), ("confirmed", study.all_confirmed())):
        folder = export_study(shown, tmp_path / name)
        marked = [" ?" in (folder / file).read_text(encoding="utf-8") for file in ("rules.txt", "profile.csv")]
        assert marked == [name == "open"] * 2
        statuses = {row["name_is"] for file in ("clusters.csv", "subgroups.csv") for row in read_rows(folder / file)}
        assert statuses == {"suggested" if name == "open" else "confirmed"}
    labelled = with_labels(study, ["Neck pain=Cervicalgia"])
    for each in (labelled, labelled.with_settings(restarts=3).analysed()):
        assert any("Cervicalgia" in cluster.name for cluster in each.partition.clusters)


@pytest.mark.parametrize(("event", "other"), [("死亡", "退院"), ("deceduto", "dimesso"), ("Relapse", "Remission")])
def test_the_event_and_the_answer_in_table_one_go_by_their_meaning(tmp_path, event, other):
    rows = (f"{40 + row % 47},{'nein' if row % 4 else 'ja'},{other if row % 3 else event}\n" for row in range(60))
    (tmp_path / "in.csv").write_text("".join(["age,Diabetes,y\n", *rows]), encoding="utf-8")
    study = with_risk_factors(open_study(tmp_path / "in.csv").with_settings(target="y"), repeats=1)
    header, rows = table_one(study.state.edits.risk)
    assert header[3] == f"y = {event} (n=20)"
    assert rows[1][:2] == ["Diabetes = ja, n (%)", "15 (25.0%)"]

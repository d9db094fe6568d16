import json
import re
import zipfile

import numpy as np
import pandas as pd
import pytest

from medclust_gui import export_study, open_study
from medclust_gui.cli.main import main
from medclust_gui.cohort.privacy import private_values
from medclust_gui.workflows.table.analyses import with_risk_factors, with_tree
from medclust_gui.workflows.table.labelling import with_labels
from tests.exported import pdf_text, read_rows

RNG = np.random.default_rng(0)
FIRST = [f"Имя{letter}{other}" for letter in "абвгд" for other in "ежиклмн"][:20]


def register(n):
    age = RNG.integers(40, 90, n)
    return pd.DataFrame(
        {
            "Кто": np.take(FIRST, np.arange(n) % 20),
            "Связь": RNG.integers(79_000_000_000, 79_999_999_999, n),
            "История": RNG.permutation(80_000)[:n] + 110_001,
            "Лечил": np.take(["Dr. Quillfeather", "Dr. Oxbarrow"], age > 65),
            "Отделение": [*(["север", "юг"] * n)[: n - 1], "Сидорова"],
            "Возраст": age,
            "Исход": (age > 65).astype(int) ^ (np.arange(n) % 6 == 0),
        }
    )


def leaked(folder, private, printed=""):
    """Those of these texts that are in any file or file name, in any case."""
    texts = [printed]
    for path in (path for path in folder.rglob("*.*") if path.suffix != ".png"):
        if path.suffix == ".xlsx":
            texts.append(zipfile.ZipFile(path).read("xl/sharedStrings.xml").decode())
        else:
            texts.append(pdf_text(path) if path.suffix == ".pdf" else path.read_text(encoding="utf-8"))
        texts.append(path.name)
    written = " ".join(texts).casefold()
    return [word for word in private if word.casefold() in written]


def opened(tmp_path, **columns):
    age = RNG.integers(40, 90, 120)
    made = {name: values(age) if callable(values) else values for name, values in columns.items()}
    frame = pd.DataFrame({"age": age, "dead": (age > 65) ^ (np.arange(120) % 9 == 0), **made})
    frame.to_csv(tmp_path / "in.csv", index=False)
    return open_study(tmp_path / "in.csv")


def by_age(*values):
    return lambda age: np.take(values, (age - 40) * len(values) // 50)


@pytest.mark.parametrize(("command", "n"), [("table", 10), ("table", 200), ("risk", 200), ("tree", 200)])
def test_nothing_that_names_a_person_is_exported_in_any_language(tmp_path, capsys, qapp, command, n):
    frame = register(n)
    frame.to_csv(tmp_path / "in.csv", index=False)
    flags = [] if command == "table" else ["--target", "Исход", "--repeats", "1"]
    assert (
        main([command, str(tmp_path / "in.csv"), "-o", str(tmp_path / "out"), "--anonymous", "--report", *flags]) == 0
    )
    folder = next((tmp_path / "out").glob("*/summary.json")).parent
    private = [*FIRST, "Quillfeather", "Oxbarrow", "Сидорова", *map(str, frame["Связь"])]
    assert leaked(folder, private, capsys.readouterr().out) == []
    assert json.loads((folder / "summary.json").read_bytes())["n_patients"] == n
    if command == "table":
        rows = read_rows(folder / "clusters.csv")
        assert "История" not in rows[0]
        assert [(row["Отделение"], int(row["Возраст"])) for row in rows[:1]] == [("север", frame["Возраст"][0])]


@pytest.mark.parametrize(
    "names",
    [
        *("Oberländer,Yilmaz", "斎藤,松本", "jsmith,mgarcia", "OKAFOR,1 NOVAK", "علي,عمر", "สมชาย,สุดา", "김,이,유"),
        *("Ward,West,Low", "Ward,Good,Smith", "J.M.,A B", "AF,MI,JK", "Politis,Sharma,Ganapathy", "J Low,A. Young"),
        *(
            "555-1234,0171 234567",
            "12.03.1945,1.2.60",
            "a@b.de,c@d.de",
            "Tia,Asa",
            "K4471,B-9912,900-123",
            "Cardinale,Trombetta,Sepúlveda,Statina Ivanova",
            "田中手術,高,黄期",
            "Ann,Bea,Cleo,Dora,Serum",
            "4471123,9912345",
        ),
    ],
)
def test_a_value_is_private_unless_it_is_known_to_be_harmless(names):
    assert private_values([*names.split(","), "other", "no"]) == names.split(",")


@pytest.mark.parametrize(
    "values",
    [
        *("Large-artery atherosclerosis,Small vessel,Cardioembolic", "never smoked,ex-smoker", "<5 pack,5-9 pack"),
        *("T2aN0M0,pT3 N1", "Stage IIIb,Stage IV", "ICU,ward,home", "sim,não", "A,B,AB,O", "18-39 years,≥65", "男,女"),
        *("colectomy,rivaroxaban,adenocarcinoma", "leicht,mittel,schwer", "Low,High", "M,F", "0.5-1.5,>100,100-200"),
        *("ACE inhibitor,ARB,Beta blocker,MRA,SGLT2i", "Betablocker,ACE-Hemmer,Diuretikum", "Nichtraucher,Ex-Raucher"),
        *("Estadio I,Estadio II", "IECA,Quimioterapia,Cirugía", "ischémique,hémorragique", "I ст.,II ст."),
        *(
            "ишемический,геморрагический",
            "аспирин,статины",
            "ラクナ,心原性,アテローム血栓性",
            "Ⅰ期,Ⅱ期",
            "비흡연,흡연자",
        ),
    ],
)
def test_the_words_of_clinical_forms_stay(values):
    assert private_values(values.split(",")) == []


def test_names_under_a_heading_of_kinds_or_as_the_target_reach_no_file(tmp_path, qapp):
    study = opened(
        tmp_path,
        type=by_age("Anna  Quill", "Mann", "Whitney-Oxbarrow"),
        diagnosis=by_age("斎藤", "松本"),
        licence=by_age(4471123, 9912345),
        side=by_age("left", "right"),
    )
    study = study.with_settings(target="diagnosis", role=("licence=category",), clusters=2).analysed()
    study = with_tree(with_risk_factors(study, repeats=1, baseline=("type", "licence", "age")), repeats=1)
    folder = export_study(study, tmp_path / "out", anonymous=True, report=True, plots=True, xlsx=True)
    assert leaked(folder, ["Quill", "Oxbarrow", "斎藤", "松本", "4471123", "9912345", "= Mann"]) == []
    assert "Mann-Whitney" in {row["test"] for row in read_rows(folder / "tests.csv")}
    rows = read_rows(folder / "clusters.csv")
    assert [len({row[name] for row in rows}) for name in ("type", "diagnosis", "licence")] == [3, 2, 2]
    assert {row["side"] for row in rows} == {"left", "right"}


def test_what_the_user_typed_about_a_person_is_hidden_too(tmp_path, qapp):
    pulse = RNG.integers(60, 100, 120)
    pulse[:2] = 79161234567, 79167654321
    study = opened(
        tmp_path,
        by=RNG.choice(["Hans Quill", "Oxbarrow", "Fenwick"], 120),
        team=by_age(1, 2),
        pulse=pulse,
        **{"Seen (1=Ravensworth, 2=Ng)": by_age(2, 1)},
        surgeon_Thistle=by_age("yes", "no"),
        long=by_age("Featherstonehaugh " * 5, "Cholmondeley " * 6),
    )
    study = study.with_settings(
        target="dead", ignore=("by",), where=("by!=oxbarrow",), missing=("pulse=79161234567",), clusters=2
    )
    study = with_labels(study.analysed(), ["team:1=Marchbank"]).all_confirmed().named({0: "Quill's frail ones"})
    study = with_tree(with_risk_factors(study, repeats=1), repeats=1, explain=True)
    folder = export_study(study, tmp_path / "out", anonymous=True, report=True)
    private = ["Quill", "Oxbarrow", "Marchbank", "Thistle", "Ravensw", "Feather", "Cholm", "7916123", "7916765"]
    assert leaked(folder, private) == []
    assert leaked(folder, ["frail ones"]) and (folder / "rules.txt").exists()


def test_no_number_of_a_measured_column_of_case_numbers_is_exported(tmp_path, qapp):
    def numbers(age):  # higher in the old, so that the tree tests them; every one is odd, and none is round
        return (10 ** (4.2 + (age - 40) / 20 + RNG.random(120) / 9)).astype(int) * 2 + 1

    study = opened(tmp_path, score=numbers, days=RNG.integers(1, 900, 120), pulse=RNG.integers(60, 100, 120))
    cells = study.source.table.column("score").values.astype(int)
    study = study.with_settings(target="dead", time=("days",), ignore=("age",), where=(f"score!={cells[0]}",))
    study = with_tree(with_risk_factors(study.analysed(), repeats=1, baseline=("score", "pulse")), repeats=1)
    named = export_study(study, tmp_path / "named")
    folder = export_study(study, tmp_path / "out", anonymous=True, report=True)
    assert any(str(cell) in (named / "survival.csv").read_text("utf-8") for cell in cells)
    assert "score <= " in (folder / "rules.txt").read_text("utf-8")
    for path in folder.iterdir():
        text = pdf_text(path) if path.suffix == ".pdf" else path.read_text("utf-8")
        long = {int(number) for number in re.findall(r"(?<![\w.])\d{5,}\b", text)}
        assert path.name == "profile.csv" or not any(number % 1000 for number in long), path.name
        assert long.isdisjoint(cells), path.name
    assert read_rows(folder / "odds-ratios.csv") == read_rows(named / "odds-ratios.csv")


def test_one_telephone_number_among_results_does_not_cost_the_column(tmp_path):
    results = RNG.integers(125, 150, 120).astype(str).tolist()
    study = opened(tmp_path, result=["07700900123", "07700 900456", *results[2:]]).analysed()
    folder = export_study(study, tmp_path / "out", anonymous=True)
    assert [row["result"] for row in read_rows(folder / "clusters.csv")] == ["", "", *results[2:]]
    assert leaked(folder, ["7700900", "900456", "Rounded"]) == []


def test_the_user_can_vouch_for_a_column(tmp_path):
    study = opened(tmp_path, toast=by_age("Makroangiopathie", "Mikroangiopathie"), by=by_age("Quill", "Oxbarrow"))
    folder = export_study(study.analysed(), tmp_path / "out", anonymous=True, show_words=("toast",))
    assert leaked(folder, ["Makroangiopathie", "Quill"]) == ["Makroangiopathie"]


def test_a_tree_and_examples_from_another_table_bring_no_name_along(tmp_path, capsys):
    first = opened(tmp_path, type=by_age("Quill", "Oxbarrow", "Fenwick")).with_settings(target="dead").analysed()
    taught = export_study(with_tree(first.all_confirmed(), repeats=1, baseline=("type",)), tmp_path / "first")
    with pd.ExcelWriter(tmp_path / "next.xlsx") as book:
        frame = pd.read_csv(tmp_path / "in.csv").replace({"Quill": "Oxbarrow"})
        frame.to_excel(book, sheet_name="Marchbank", index=False)
        frame[:3].to_excel(book, sheet_name="old", index=False)
    for command, *flags in (("tree", "--model", taught / "tree.json"), ("table", "--like", taught / "first.medclust")):
        arguments = [command, tmp_path / "next.xlsx", "-o", tmp_path / command, "--anonymous", *flags]
        assert main([*map(str, arguments)]) == 0
        folder = next((tmp_path / command).glob("*/summary.json")).parent
        assert leaked(folder, ["Quill", "Oxbarrow", "Fenwick", "Marchbank"], capsys.readouterr().out) == []

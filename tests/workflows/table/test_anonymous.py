import json

import numpy as np
import pandas as pd
import pytest

from medclust_gui.cli.main import main
from tests.exported import pdf_text, read_rows

RNG = np.random.default_rng(0)
FIRST = [f"Имя{letter}{other}" for letter in "абвгд" for other in "еж иклмн".replace(" ", "")][:20]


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


@pytest.mark.parametrize(("command", "n"), [("table", 10), ("table", 200), ("risk", 200), ("tree", 200)])
def test_nothing_that_names_a_person_is_exported_in_any_language(tmp_path, capsys, qapp, command, n):
    frame = register(n)
    frame.to_csv(tmp_path / "in.csv", index=False)
    flags = [] if command == "table" else ["--target", "Исход", "--repeats", "1"]
    assert (
        main([command, str(tmp_path / "in.csv"), "-o", str(tmp_path / "out"), "--anonymous", "--report", *flags]) == 0
    )
    folder = next((tmp_path / "out").glob("*/summary.json")).parent
    texts = [path.read_text(encoding="utf-8") for path in folder.iterdir() if path.suffix in (".csv", ".json", ".txt")]
    written = " ".join([*texts, pdf_text(folder / "report.pdf"), capsys.readouterr().out])
    private = [*FIRST, "Quillfeather", "Oxbarrow", "Сидорова", *map(str, frame["Связь"])]
    assert [word for word in private if word in written] == []
    assert json.loads((folder / "summary.json").read_bytes())["n_patients"] == n
    if command == "table":
        rows = read_rows(folder / "clusters.csv")
        assert "История" not in rows[0]
        assert [(row["Отделение"], int(row["Возраст"])) for row in rows[:1]] == [("север", frame["Возраст"][0])]


@pytest.mark.parametrize(
    "names",
    [
        ("Oberländer", "Yilmaz", "Petersen"),
        ("斎藤", "松本"),
        ("jsmith", "mgarcia"),
        ("OKAFOR", "1 NOVAK"),
        ("علي", "عمر"),
    ],
)
def test_a_few_names_that_many_patients_share_are_hidden_under_any_heading(tmp_path, capsys, qapp, names):
    kept = {"Stroke type": ["Embolic", "Watershed"], "x1": ["never smoked", "ex-smoker"], "x2": ["<5 pack", "5-9 pack"]}
    frame = pd.DataFrame({name: RNG.choice(words, 90) for name, words in (kept | {"x3": names}).items()})
    frame.assign(age=RNG.integers(40, 90, 90)).to_csv(tmp_path / "in.csv", index=False)
    assert main(["table", str(tmp_path / "in.csv"), "-o", str(tmp_path / "out"), "--anonymous", "--report"]) == 0
    folder = next((tmp_path / "out").glob("*/summary.json")).parent
    texts = [path.read_text(encoding="utf-8") for path in folder.iterdir() if path.suffix in (".csv", ".json")]
    written = " ".join([*texts, pdf_text(folder / "report.pdf"), capsys.readouterr().out])
    assert [name for name in names if name in written] == []
    rows = read_rows(folder / "clusters.csv")
    assert {name: [row[name] for row in rows] for name in kept} == frame[[*kept]].to_dict("list")
    assert len({row["x3"] for row in rows}) == len(names)

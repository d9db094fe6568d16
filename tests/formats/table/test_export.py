import csv
import errno

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from medclust_gui.formats.table import export as table_export
from medclust_gui.formats.table.export import Sheet, write_csv, write_xlsx
from medclust_gui.jobs.errors import FileError

FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(A1)", " =1", "\t=1"]


def csv_rows(folder, sheet):
    write_csv(folder / "out.csv", sheet)
    with (folder / "out.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def test_csv_keeps_formulas_as_text_and_negative_numbers_as_numbers(tmp_path):
    rows = csv_rows(tmp_path, Sheet("t", ["=head"], [[*FORMULAS, "-3.5", -2]]))
    assert [cell for (cell,) in rows] == [*("'" + text for text in ["=head", *FORMULAS]), "-3.5", "-2"]


def test_xlsx_keeps_formulas_as_text_and_numbers_as_numbers(tmp_path):
    write_xlsx(tmp_path / "out.xlsx", [Sheet("t", ["=head"], [["=1+1", "007", -2.5, None, np.nan, np.inf]])])
    cells = [(cell.value, cell.data_type) for (cell,) in openpyxl.load_workbook(tmp_path / "out.xlsx").active]
    assert cells == [("=head", "s"), ("=1+1", "s"), ("007", "s"), (-2.5, "n"), (None, "n"), (None, "n"), ("inf", "s")]


def test_numbers_come_back_whole_across_blocks(tmp_path):
    floats = np.random.default_rng(0).normal(size=60_000)
    floats[::7] = np.nan
    write_csv(tmp_path / "out.csv", Sheet("t", "nwx", [np.arange(60_000), np.full(60_000, "null"), floats]))
    frame = pd.read_csv(tmp_path / "out.csv", keep_default_na=False, na_values=[""])
    np.testing.assert_allclose(frame.x, floats, rtol=1e-12)
    assert frame.n.tolist() == list(range(60_000))
    assert set(frame.w) == {"null"}


@pytest.mark.parametrize(
    ("column", "cells"),
    [
        (np.array([0.1, 123.456, 0], np.float32), ["0.1", "123.456", "0"]),
        (np.array([True, False]), ["1", "0"]),
        (np.array([np.inf, 2.5]), ["inf", "2.5"]),
        ([np.float64(1.5), np.int64(2)], ["1.5", "2"]),
        ([], []),
    ],
)
def test_how_numbers_are_spelled(tmp_path, column, cells):
    assert csv_rows(tmp_path, Sheet("t", ["x"], [column]))[1:] == [[cell] for cell in cells]


@given(st.lists(st.text('aé,;"\r\n ').map("x".__add__), max_size=5))
def test_any_text_comes_back(tmp_path_factory, texts):
    rows = csv_rows(tmp_path_factory.mktemp("csv"), Sheet.from_rows("t", "ab", [(text, text) for text in texts]))
    assert rows[1:] == [[text, text] for text in texts]


def test_a_long_table_continues_on_further_sheets_with_valid_names(tmp_path, monkeypatch):
    monkeypatch.setattr(table_export, "XLSX_ROWS", 3)
    write_xlsx(tmp_path / "out.xlsx", [Sheet("a/b", ["x"], [np.arange(5)])])
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert {page.title: [*page.values] for page in book} == {
        "a b": [("x",), (0,), (1,), (2,)],
        "a b 2": [("x",), (3,), (4,)],
    }


def test_excel_is_told_that_a_csv_is_utf_8_only_where_it_matters(tmp_path):
    for unit, start in (("µV", b"\xef\xbb\xbfunit"), ("mV", b"unit")):
        write_csv(tmp_path / "t.csv", Sheet("t", ["unit"], [[unit]]))
        assert (tmp_path / "t.csv").read_bytes().startswith(start)


@pytest.mark.parametrize("write", [write_csv, lambda path, sheet: write_xlsx(path, [sheet])])
def test_a_full_disk_is_a_plain_message(tmp_path, monkeypatch, write):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "")

    monkeypatch.setattr(type(tmp_path), "open", full)
    with pytest.raises(FileError, match=r"^t\.csv: could not be written: No space left on device\.$"):
        write(tmp_path / "t.csv", Sheet("t", ["x"], [[1]]))

import csv
import io
import random
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from medclust_gui.cohort.settings import TableSettings
from medclust_gui.cohort.table import Role
from medclust_gui.cohort.target import choose_cohort
from medclust_gui.formats.table import options as table_options
from medclust_gui.formats.table import splitting as table_splitting
from medclust_gui.formats.table import text as table_text
from medclust_gui.formats.table.grid import tidy
from medclust_gui.formats.table.options import ReadOptions
from medclust_gui.formats.table.reader import read_table
from medclust_gui.formats.table.text import split_cells
from medclust_gui.jobs.errors import FileError
from medclust_gui.jobs.progress import SILENT

ROWS = [
    ["id", "age", "glucose", "sex"],
    ["P1", 71, 5.4, "F"],
    ["P2", 64, 7.25, "M"],
    ["P3", 58, "", "F"],
    ["P4", 83, 11.1, "M"],
    ["P5", 49, 6, "F"],
    ["P6", 77, 8.9, "F"],
]
CLEAN = "".join(",".join(map(str, row)) + "\n" for row in ROWS)
HEADER, BODY = CLEAN.split("\n", 1)
XLS = Path(__file__).with_name("table_sample.xls")  # ROWS on a second sheet


@pytest.fixture(params=["as it is", "as a long file"])
def read(tmp_path, monkeypatch, request):
    if request.param == "as a long file":
        monkeypatch.setattr(table_text, "LONG_TEXT", 0)
        monkeypatch.setattr(table_splitting, "LINES_AS_WRITTEN", 4)

    def read(content, name="cases.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, ReadOptions(**options))

    return read


def assert_is_clean(table):
    assert table.names == ("id", "age", "glucose", "sex")
    assert [column.role for column in table.columns] == [Role.IDENTIFIER, Role.MEASURED, Role.MEASURED, Role.CATEGORY]
    np.testing.assert_array_equal(table.column("age").values, [71, 64, 58, 83, 49, 77])
    np.testing.assert_array_equal(table.column("glucose").values, [5.4, 7.25, np.nan, 11.1, 6, 8.9])
    assert table.column("sex").levels == ("F", "M")
    assert table.column("sex").codes.tolist() == [0, 1, 0, 1, 0, 0]


def xlsx(sheets, corner=(0, 0)):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        for name, rows in sheets.items():
            page = book.add_worksheet(name)
            for line, row in enumerate(rows):
                page.write_row(corner[0] + line, corner[1], row)
    return file.getvalue()


def ods(rows):
    def cell(value):
        kind = 'office:value-type="string"' if isinstance(value, str) else 'office:value-type="float"'
        number = "" if isinstance(value, str) else f' office:value="{value}"'
        return f"<table:table-cell {kind}{number}><text:p>{value}</text:p></table:table-cell>"

    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    lines = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content {spaces}><office:body><office:spreadsheet><table:table table:name="Data">'
            f"{lines}</table:table></office:spreadsheet></office:body></office:document-content>",
            zipfile.ZIP_DEFLATED,
        )
    return file.getvalue()


SAME_TABLE = {
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned with spaces": CLEAN.replace(",,", ",NA,").replace(",", "   "),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "all quoted": "".join(",".join(f'"{cell}"' for cell in row) + "\n" for row in ROWS),
    "quoted after spaces": "".join(", ".join(f'"{cell}"' for cell in row) + "\n" for row in ROWS),
    "Excel's hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "title": "Stroke unit, 2024,,\n,,,\n" + CLEAN,
    "export details": "# Exported: 2024-03-01\n# Rows: 6\n" + CLEAN,
    "group names": "Patient,,Laboratory,\n" + CLEAN,
    "units row": f"{HEADER}\n,years,mmol/L,\n{BODY}",
    "units in cells": CLEAN.replace(",F", " mmol/L,F").replace(",M", " mmol/L,M").replace(", mmol/L", ","),
    "empty rows": CLEAN.replace("P3", "\n,,,\nP3") + ",,,\n\n",
    "blank columns": CLEAN.replace("\n", ",,\n").replace("\nP", "\n,P").replace("id", ",id"),
    "header repeated": CLEAN.replace("P4", HEADER + "\nP4"),
    "total and note": CLEAN + "Mean,67,7.7,\n\nSource: the register,,,\n",
    "case and padding": CLEAN.replace("6,F", " 6.0 , f"),
    "full-width digits": CLEAN.replace("5.4", "５．４"),
    **{f"missing as {word}": CLEAN.replace(",,", f",{word},") for word in ("?", "NA", "n/a", ".", "#N/A")},
    "xlsx": xlsx({"Data": ROWS}),
    "xlsx, moved and among other sheets": xlsx({"Notes": [["Read me"]], "Data": ROWS, "Empty": []}, (2, 1)),
    "xlsx of text": xlsx({"Data": [[str(cell).replace(".", ",") for cell in row] for row in ROWS]}),
    "ods": ods(ROWS),
    "xls": XLS.read_bytes(),
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_a_table_reads_the_same_however_it_was_saved(read, form):
    assert_is_clean(read(SAME_TABLE[form]).table)


@pytest.mark.parametrize(
    ("form", "note"),
    [
        ("title", "text above the table (file row 1)"),
        ("units row", "(file row 2)"),
        ("empty rows", "2 empty rows skipped"),
        ("blank columns", "3 blank columns"),
        ("header repeated", "(file row 5)"),
        ("total and note", "(file row 8, 10)"),
        ("xls", 'the sheet "Data", one of 2'),
    ],
)
def test_nothing_is_left_out_unannounced(read, form, note):
    assert note in " ".join(read(SAME_TABLE[form]).table.notes)


@pytest.mark.parametrize("form", ["title", "decimal commas", "UTF-16", "xlsx, moved and among other sheets"])
def test_what_was_understood_reads_the_file_again(read, form):
    assert_is_clean(read(SAME_TABLE[form], **vars(read(SAME_TABLE[form]).understood)).table)


def test_the_header_row_is_the_spreadsheets_own_row_number(read):
    assert read(SAME_TABLE["xlsx, moved and among other sheets"]).understood.header_row == 3


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1252", ("Hémorragie cérébrale", "Décès précoce")),
        ("cp1252", ("años", "género")),
        ("cp1252", ("Größe", "m")),
        ("cp1252", ("Sí Cirugía", "Días Éxitus")),
        ("cp1252", ("65–74", "don’t know")),
        ("cp1254", ("İnme geçirmiş", "Kadın hasta yaşlı")),
    ],
)
def test_text_that_is_not_unicode_is_read_with_a_note(read, encoding, words):
    found = read(("age;diagnosis\n" + "".join(f"{50 + at};{words[at % 2]}\n" for at in range(12))).encode(encoding))
    assert set(found.table.column("diagnosis").levels) == set(words)
    assert found.understood.encoding == encoding
    assert "another encoding" in found.table.notes[0]


def test_the_users_choices_overrule_detection(read):
    assert read("x,y\n1,Ωμέγα\n".encode("cp1253"), encoding="cp1253").table.column("y").levels == ("Ωμέγα",)
    assert read(CLEAN, header_row=0).table.n_rows == 7
    assert read("a;b,c\n1;2,3\n4;5,6\n", separator="comma").table.names == ("a;b", "c")
    assert read(xlsx({"Small": [["x"], [1]], "Data": ROWS}), sheet="Small").table.names == ("x",)


@pytest.mark.parametrize(
    ("text", "names", "n_rows"),
    [
        (BODY, ("1", "2", "3", "4"), 6),
        ("?,1,?\n3,2,5\n4,1,7\n", ("1", "2", "3"), 3),
        ("1,5;2,5\n3,25;4\n", ("1", "2"), 2),
        ("yes,left\nno,right\nyes,right\nno,left\n", ("1", "2"), 4),
        ("smoker,side\nno,right\nyes,right\nno,left\n", ("smoker", "side"), 3),
        ("ward,2019,2020\nA,3,4\nB,5,1\n", ("ward", "2019", "2020"), 2),
        ("glucose\n5,5\n6,25\n7\n", ("glucose",), 3),
        ("Title\nglucose\n5.5\n6.25\n7\n", ("glucose",), 3),
        ("x,x,\n1,2,3\n4,5,6\n", ("x", "x (2)", "3"), 2),
        ('"a","b"\n"1",5,6\n"2",7,8\n', ("row", "a", "b"), 2),
        ("id,BP,,sex\n,sys,dia,\nA,120,80,F\nB,135,90,M\n", ("id", "BP sys", "BP dia", "sex"), 2),
        (f"{HEADER}\nP0,?,?,?\n{BODY}P7,,,\n", tuple(ROWS[0]), 8),
        (CLEAN.replace("71", "refused"), tuple(ROWS[0]), 6),
        ('size,x\n5" tall,1\n6,2\n', ("size", "x"), 2),
    ],
)
def test_names_and_rows_are_found(read, text, names, n_rows):
    table = read(text).table
    assert (table.names, table.n_rows) == (names, n_rows)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ('x,y\n"1,234",a\n987,b\n', [1234, 987]),
        ("x;y\n1,234;a\n987;b\n", [1.234, 987]),
        ("x;y\n1.234;2,5\n987;3\n", [1234, 987]),
        ("x;y\n1.234;2.5\n987;3\n", [1.234, 987]),
        ("x\ty\n1,234\ta\n0,5\tb\n", [1.234, 0.5]),
        (xlsx({"Data": [["x", "y"], [1.234, "2,5"], [987, "3,5"]]}), [1.234, 987]),
    ],
)
def test_a_mark_that_reads_two_ways_is_settled_by_its_surroundings(read, text, values):
    assert read(text).table.column("x").values.tolist() == values


def test_a_mark_that_nothing_settles_is_asked_about(read):
    text = "x\ty\n1,234\ta\n987\tb\n"
    with pytest.raises(FileError, match=r'"1,234" in column x .*\n.*--decimal'):
        read(text)
    assert read(text, decimal="point").table.column("x").values[0] == 1234
    assert read(text, decimal="comma").table.column("x").values[0] == 1.234


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("\n,,\n", "empty"),
        (HEADER, "no rows"),
        (CLEAN[:-6], "row 7 of the file has 3 cells, not 4"),
        (CLEAN.replace("7.25", "7,25"), "row 3 of the file has 5 cells"),
        (CLEAN.replace("P4", '"P4'), "quotation mark in row 5"),
        (bytes(range(256)) * 4, "binary"),
        ("<html><p>1</p></html>", "web page"),
        (xlsx({"Data": ROWS})[:-40], "damaged"),
        (xlsx({"Data": []}), "empty"),
    ],
    ids=range(10),
)
def test_a_bad_file_is_refused_by_name_and_cause(read, content, cause):
    with pytest.raises(FileError, match=f"cases.csv: .*{cause}"):
        read(content)


def test_sizes_past_the_limits_are_refused(read, monkeypatch):
    with pytest.raises(FileError, match="2,000,000 rows"):
        read("1\n" * 2_000_002)
    with pytest.raises(FileError, match="5,000 columns"):
        read("1," * 5001 + "\n")
    with pytest.raises(FileError, match="50,000,000 cells"):
        read("1," * 4000 + "\n" + "1,2\n" * 20_000)
    far_cell = io.BytesIO()
    with xlsxwriter.Workbook(far_cell, {"in_memory": True}) as book:
        page = book.add_worksheet()
        page.write(0, 0, 1)
        page.write(999_999, 90, 1)
    with pytest.raises(FileError, match="50,000,000 cells"):
        read(far_cell.getvalue())
    monkeypatch.setattr(table_options, "MAX_BYTES", 1_000_000)
    with pytest.raises(FileError, match="past the limit of 1 MB"):
        read(ods([["a" * 2_000_000]]))


@pytest.mark.parametrize("form", ["xlsx", "ods", "xls", "all quoted", "decimal commas", "UTF-16"])
def test_damage_ends_in_a_message_or_a_table(read, form):
    """Zipped workbooks carry checksums, so their table must be right. Other formats can hide a changed digit."""
    whole = SAME_TABLE[form] if isinstance(SAME_TABLE[form], bytes) else SAME_TABLE[form].encode()
    rng, refused = random.Random(0), 0
    for trial in range(80):
        data = bytearray(whole[: rng.randrange(len(whole))] if trial % 2 else whole)
        for _ in range(0 if trial % 2 else 3):
            data[rng.randrange(len(data))] = rng.randrange(256)
        try:
            table = read(bytes(data)).table
        except FileError:
            refused += 1
        else:
            if form in ("xlsx", "ods"):
                assert_is_clean(table)
    assert refused > 10


@given(st.lists(st.lists(st.text('ab1,"\n é', max_size=12), min_size=1, max_size=4), min_size=1, max_size=6))
def test_cells_are_split_as_the_csv_module_wrote_them(rows):
    file = io.StringIO()
    csv.writer(file, lineterminator="\n").writerows(rows)
    text = file.getvalue()
    data = text.encode()
    for grid in (split_cells(data, ",", None, SILENT), table_splitting.split_with_arrow(data, ",", 4, None, SILENT)):
        assert [grid.line(at)[:width] for at, width in enumerate(grid.widths)] == [[*map(tidy, row)] for row in rows]


def test_many_distinct_cells_stay_apart(read):
    values = np.random.default_rng(0).integers(0, 10**7, 30_000)
    np.testing.assert_array_equal(read("x\n" + "\n".join(map(str, values))).table.column("x").values, values)


@pytest.mark.parametrize(
    ("name", "peer"),
    [
        ("IST.csv", lambda path: pd.read_csv(path, low_memory=False)),
        ("soop/participants.tsv", lambda path: pd.read_csv(path, sep="\t")),
        ("uci-heart/processed.va.data", lambda path: pd.read_csv(path, header=None, na_values="?")),
        ("Z-Alizadeh sani dataset.xlsx", lambda path: pd.read_excel(path, engine="openpyxl")),
    ],
)
def test_real_files_read_as_in_pandas(real_data, name, peer):
    table, frame = read_table(real_data / "tables" / name).table, peer(real_data / "tables" / name)
    assert (table.n_rows, len(table.columns)) == frame.shape
    for column, (_, expected) in zip(table.columns, frame.items(), strict=True):
        if expected.dtype.kind in "if":
            np.testing.assert_allclose(column.values, expected, rtol=1e-13)
        elif column.role is Role.CATEGORY:
            assert [column.text(cell) for cell in column.cells[column.known]] == expected.dropna().tolist()


@pytest.mark.parametrize(("separator", "mark"), [(",", "."), (";", ",")])
def test_a_long_column_of_decimals_keeps_its_odd_cells(read, separator, mark):
    values = np.random.default_rng(0).normal(0, 50, 12_000).round(3)
    cells = [str(value).replace(".", mark) for value in values]
    cells[9000:9004], values[9000:9004] = ["89+", "see notes", "", "007"], [89, np.nan, np.nan, 7]
    cells[0], values[0] = f"0{mark}5", 0.5
    lines = [f"{1000 + at // 2}{separator}{cell}\n" for at, cell in enumerate(cells)]
    table = read(f"Register\npatient{separator}x\n{''.join(lines)}Exported by the ward clerk\n").table
    column = table.column("x")
    np.testing.assert_array_equal(column.values, values)
    assert [column.text(entry) for entry in column.cells[9000:9004]] == cells[9000:9004]
    assert len(column.texts) < 600
    assert choose_cohort(table, TableSettings()).patients.max() + 1 == 6_000

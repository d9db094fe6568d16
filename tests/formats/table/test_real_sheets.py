"""Sheets as hospitals, survey tools and statistics packages write them."""

import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import xlwt

from medclust_gui.cohort.choices import rows_meeting
from medclust_gui.cohort.editions import as_first_edition
from medclust_gui.cohort.table import FIRST_EDITION, Role
from medclust_gui.formats.table.options import ReadOptions
from medclust_gui.formats.table.reader import read_bytes
from medclust_gui.jobs.errors import UserError
from tests.formats.table.test_reader import ods

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "code": [f"P{n}" for n in range(30)],
        "ward": ["north", "south"] * 15,
        "age": RNG.integers(40, 90, 30),
        "glucose": RNG.normal(7, 1, 30).round(1),
    }
)
HEADER, BODY = FRAME.to_csv(index=False, lineterminator="\n").split("\n", 1)


def workbook(rows, change=lambda sheet: None, indent=0):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append([*[None] * indent, *row])
    change(book.active)
    book.save(file)
    return file.getvalue()


def with_unequal_times(data):
    changed = bytearray(data)
    for member in zipfile.ZipFile(io.BytesIO(data)).infolist():
        changed[member.header_offset + 10] ^= 1
    return bytes(changed)


def excel_2003(rows):
    def cell(value):
        return f'<Cell><Data ss:Type="{"String" if isinstance(value, str) else "Number"}">{value}</Data></Cell>'

    space = '"urn:schemas-microsoft-com:office:spreadsheet"'
    lines = "".join(f"<Row>{''.join(map(cell, row))}</Row>" for row in rows)
    return f'<?xml version="1.0"?><Workbook xmlns={space} xmlns:ss={space}><Worksheet><Table>{lines}</Table></Worksheet></Workbook>'  # noqa: E501


ROWS = [list(FRAME), *FRAME.to_numpy().tolist()]
FORMS = {
    "questions": f"{HEADER}\nYour code,Which ward?,How old are you?,Fasting glucose\n{BODY}",
    "two languages": f"{HEADER}\n编号,病房,年龄,血糖\n{{a}},{{b}},{{c}},{{d}}\n{BODY}",
    "footnotes": f"{HEADER}\n{BODY}Notes,,,\n,checked twice,,\n,,in years,fasting\n",
    "mean, then a note": f"{HEADER}\n{BODY}Mean,,65,7\n* left early,,at entry,\n",
    "Polish totals": f"{HEADER}\n{BODY}Średnia,,{FRAME.age.mean():.1f},{FRAME.glucose.mean():.2f}\nOdch.,,14.2,0.9\n",
    "Japanese totals": f"{HEADER}\n{BODY},合計,{FRAME.age.sum()},{FRAME.glucose.sum():.1f}\n",
    "a stale median": f"{HEADER}\n{BODY}Mediana,,61,\n",
    "sections": f"{HEADER}\nGroup A (controls),,,\n{BODY.replace('P15,', 'Group B (treated),,,' + chr(10) + 'P15,')}",
    "legend": f"{HEADER}\n{BODY},,,\n,Coding,,\n,north,1,\n,south,2,\n",
    "web page": f"<html><table><tr><td>Export</table>{FRAME.to_html(index=False)}</html>",
    "Excel 2003": excel_2003(ROWS),
    "unequal zip times": with_unequal_times(workbook(ROWS)),
}


@pytest.mark.parametrize("form", FORMS)
def test_only_patients_are_rows(form):
    table = read_bytes(FORMS[form] if isinstance(FORMS[form], bytes) else FORMS[form].encode()).table
    assert table.names == tuple(FRAME)
    np.testing.assert_array_equal(table.column("glucose").values, FRAME.glucose)


@pytest.mark.parametrize("line", ["P77,east,refused,not done", "P77,,,", ",north,,", "P77,north,#REF!,#NAME?"])
def test_a_patient_with_odd_cells_is_no_note(line):
    for text in (f"{HEADER}\n{line}\n{BODY}", f"{HEADER}\n{BODY}{line}\n"):
        assert read_bytes(text.encode()).table.n_rows == 31


def test_an_average_patient_with_a_blank_is_no_line_of_means():
    rows = "".join(f"P{n},north,{60 + n % 3},{n % 2}\n" for n in range(21))
    assert read_bytes(f"code,ward,age,sex\n{rows}P77,,61,0\n".encode()).table.n_rows == 22


def test_a_web_page_that_is_cut_off_is_refused():
    with pytest.raises(UserError, match="cut off"):
        read_bytes(FORMS["web page"].encode()[:-200])


def test_the_first_edition_still_reads_as_it_did_so_that_old_reviews_keep_their_rows():
    assert read_bytes(FORMS["questions"].encode(), edition=FIRST_EDITION).table.n_rows == 31
    table = read_bytes(b"hours,seen\n" + b"<1,45001\n1,45302\n>1,45173\n2,45444\n" * 2, edition=FIRST_EDITION).table
    assert (table.column("hours").levels, table.column("seen").role) == (("1", "2"), Role.MEASURED)


def test_a_merged_cell_counts_for_each_of_its_rows():
    rows = [["id", "age", "crp"], [1, 60, 5], [None, None, 7], [2, None, 9], [None, 71, 4]]
    merged = workbook(rows, lambda sheet: [sheet.merge_cells(span) for span in ("C2:C3", "D2:D3", "C4:C5")], indent=2)
    page = (
        "<table><tr><th>id<th>age<th>crp<tr><td rowspan=2>1<td rowspan=2>60<td>5<tr><td>7"
        "<tr><td rowspan=2>2<td><td>9<tr><td>71<td>4</table>"
    )
    for data in (merged, page.encode()):
        values = [column.values for column in read_bytes(data).table.columns]
        np.testing.assert_equal(values, [[1, 1, 2, 2], [60, 60, np.nan, 71], [5, 7, 9, 4]])
    assert read_bytes(merged, edition=FIRST_EDITION).table.column("id").n_unknown == 2


def test_percent_cells_and_percent_text_share_a_scale():
    def as_percent(sheet):
        for place, form in (("C2", "0%"), ("C3", "0.0 %"), ("C6", '0"%"')):
            sheet[place].number_format = form

    rows = [["x", "stenosis"], [0.41, 0.41], [2, 0.575], [3, ">70%"], [4, 55], [5, 80]]
    table = read_bytes(workbook(rows, as_percent, indent=1)).table
    assert (table.column("stenosis").values.tolist(), table.column("x").values[0]) == ([41, 57.5, 70, 55, 80], 0.41)
    assert as_first_edition(table).column("stenosis").values[:2].tolist() == [0.41, 0.575]
    assert read_bytes(b"x,y\n1,0.41\n2,>70%\n3,0.9\n").table.column("y").values.tolist() == [41, 70, 90]
    assert read_bytes(b"x,y\n1,0.4\n2,<0.1%\n3,0.9\n").table.column("y").values.tolist() == [0.4, 0.1, 0.9]


def test_an_xls_has_merged_and_percent_cells_too():
    book, file = xlwt.Workbook(), io.BytesIO()
    sheet, percent = book.add_sheet("Data"), xlwt.easyxf(num_format_str="0%")
    for place, name in enumerate(["id", "ef"], 1):
        sheet.write(0, place, name)
    sheet.write_merge(1, 2, 1, 1, 7)
    sheet.write(3, 1, 8)
    sheet.write(1, 2, 0.41, percent)
    sheet.write(2, 2, 0.6, percent)
    sheet.write(3, 2, 55)
    book.save(file)
    assert [each.values.tolist() for each in read_bytes(file.getvalue()).table.columns] == [[7, 7, 8], [41, 60, 55]]


def test_an_ods_has_merged_and_percent_cells_too():
    def cell(value, kind="float", more=""):
        return f'<table:table-cell office:value-type="{kind}" office:value="{value}" {more}/>'

    blank, covered = '<table:table-cell table:number-columns-repeated="2"/>', "<table:covered-table-cell/>"
    names = "".join(
        f'<table:table-cell office:value-type="string"><text:p>{n}</text:p></table:table-cell>' for n in "abc"
    )
    rows = [
        ('table:number-rows-repeated="2"', ""),
        ("", names),
        ("", cell(1) + cell(60, more='table:number-rows-spanned="2"') + cell(0.41, "percentage")),
        ("", cell(2) + covered + cell(55)),
        ('table:number-rows-repeated="2"', cell(3) + cell(70) + cell(0.6, "percentage")),
    ]
    lines = "".join(f"<table:table-row {more}>{blank}{cells}</table:table-row>" for more, cells in rows)
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(ods([]))) as empty, zipfile.ZipFile(file, "w") as archive:
        for name in empty.namelist():
            archive.writestr(name, empty.read(name).decode().replace("</table:table>", f"{lines}</table:table>"))
    values = [each.values.tolist() for each in read_bytes(file.getvalue()).table.columns]
    assert values == [[1, 2, 3, 3], [60, 60, 70, 70], [41, 55, 60, 60]]


@pytest.mark.parametrize("package", ["sav", "zsav", "dta", "old dta"])
def test_spss_and_stata_files_keep_their_labels(tmp_path, package):
    frame = FRAME.assign(severity=[3, 1, 2] * 10, age=[999, *FRAME.age[1:]])
    labels = {"severity": {1: "Slight", 2: "Größer", 3: "Grave"}, "age": {999: "Not asked"}}
    about = {"column_labels": {"glucose": "Fasting glucose"}, "variable_value_labels": labels}
    path = tmp_path / "cohort"
    if "sav" in package:
        pyreadstat.write_sav(frame, path, compress=package == "zsav", missing_ranges={"age": [999]}, **about)
    else:
        labels["severity"][2] = "Größer" if package == "dta" else "Bigger"
        pyreadstat.write_dta(frame, path, version=15 if package == "dta" else 10, **about)
    table = read_bytes(path.read_bytes()).table
    severity, age = table.column("severity"), table.column("age")
    assert (severity.levels, severity.codes[:3].tolist()) == (tuple(labels["severity"].values()), [2, 0, 1])
    assert rows_meeting("severity=3", table).sum() == rows_meeting("severity=grave", table).sum() == 10
    assert (age.role, age.n_unknown, table.labels) == (Role.MEASURED, "sav" in package, {"glucose": "Fasting glucose"})
    np.testing.assert_array_equal(table.column("glucose").values, FRAME.glucose)
    with pytest.raises(UserError, match="damaged"):
        read_bytes(path.read_bytes()[:500])


CODE_PAGES = {
    "cp1252": [
        "âge;sexe",
        "Dose;µg/L",
        "WBC ×10³/µL;Cost £",
        "Créatinine µmol/L;Temp °C",
        "Kreatinin µmol/l;Alter",
        "età;sì",
        "età;città;mortalità;obesità;Niccolò",
        "Quién;Móvil;Días;Éxitus;Iñaki",
        "Patiënt;Diëtist",
        "treatment-naïve;Aspirin®",
        "Pressão;Óbito",
        "Ålder;Kön",
        "Glucose à jeun;Ø mm",
        "Nº;1ª dosis;BMI kg/m²",
        "Già;Donà;Sì;Civiltà",
        "don’t know;65–74;Kaplan–Meier;mg·dl",
    ],
    "cp850": ["Größe;plötzlich"],
    "cp1250": ["Masa ciała;Wzrost", "Płeć;Ciśnienie", "Věk;Pohlaví;kouření", "Életkor;Vérnyomás;nő"],
    "iso8859-2": ["Płeć;Ciśnienie;mężczyzna"],
    "cp1251": ["Возраст;Давление", "Вік;Стать", "Пол;Вес"],
    "koi8-r": ["Возраст;Давление;Глюкоза"],
    "cp1253": ["Ηλικία;Φύλο"],
    "cp1254": ["Yaş;Ağırlık", "Yaş;Boy"],
    "cp1255": ["גיל;מין;משקל"],
    "cp1256": ["العمر;الجنس"],
    "cp1257": ["Amžius;Rūkymas;Kraujospūdis"],
    "cp874": ["อายุ;เพศ;น้ำหนัก"],
    "gb18030": ["年龄;性别;血压"],
    "cp932": ["年齢;性別;血圧"],
    "cp949": ["나이;성별;혈압"],
    "cp950": ["年齡;性別;血壓"],
    "mac-roman": ["Hémorragie cérébrale;Décès précoce", "Conservación;Estadístico;Días"],
}


@pytest.mark.parametrize(("encoding", "header"), [(name, each) for name, all in CODE_PAGES.items() for each in all])
def test_a_code_page_is_read_rightly_or_asked_for(encoding, header):
    rows = RNG.integers(10, 99, (50, header.count(";") + 1))
    data = "\n".join([header, *(";".join(map(str, row)) for row in rows)]).encode(encoding)
    try:
        table = read_bytes(data).table
    except UserError as error:
        assert f"({encoding}:" in str(error) and (
            encoding != "cp1252" or header.startswith(("Già", "Patiënt", "Glucose"))
        )
        table = read_bytes(data, ReadOptions(encoding=encoding)).table
    assert ";".join(table.names) == header


def test_a_table_prints_without_its_cells():
    assert "north" not in repr(read_bytes(f"{HEADER}\n{BODY}".encode()))


@pytest.mark.parametrize("form", ["P{}", "patient-{:012}", "{:05}-of-the-register"])
@pytest.mark.parametrize("again", [None, 3, 4000])
def test_an_identifier_that_repeats_far_down_a_long_file_is_one_patient(form, again):
    ids = [form.format(number) for number in range(9000)]
    ids[5000] = ids[5000 if again is None else again]
    data = "patient,dose,grade\n" + "".join(f"{each},{at % 97}.25,{at % 3}\n" for at, each in enumerate(ids))
    column = read_bytes(data.encode()).table.columns[0]
    assert [column.text(entry) for entry in column.cells] == ids
    assert column.counts.max() == (1 if again is None else 2)


def test_the_second_edition_reads_as_it_did():
    rows = "".join(f"{100 + n}/{60 + n % 30},{('low', 'high')[n % 2]},{'x' * (n % 3 == 0)}\n" for n in range(60))
    old, new = (read_bytes(f"bp,risk,htn\n{rows}".encode(), edition=edition).table for edition in (2, 3))
    assert (len(old.names), old.column("risk").levels, old.column("htn").levels) == (3, ("high", "low"), ("x",))
    assert (len(new.names), new.column("risk").levels, new.column("htn").levels) == (5, ("low", "high"), ("blank", "x"))

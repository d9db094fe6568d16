import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pypdfium2
import pytest

from medclust_gui.figures.pdf.document import (
    Document,
    Facts,
    Heading,
    Notice,
    PageBreak,
    Paragraph,
    Picture,
    Pictures,
    Table,
)
from medclust_gui.figures.pdf.writer import first_page, write_pdf
from tests.figures.builders import MARKUP, report

pytestmark = pytest.mark.usefixtures("qapp")


def squeezed(text):
    """Without spaces, which a reader of PDFs has to guess."""
    return "".join(text.split())


@pytest.fixture
def pages_of(tmp_path):
    def pages_of(document):
        with ThreadPoolExecutor(1) as pool:
            pool.submit(write_pdf, document, tmp_path / "report.pdf").result()
        pages = pypdfium2.PdfDocument((tmp_path / "report.pdf").read_bytes())
        return [squeezed(page.get_textpage().get_text_bounded()) for page in pages]

    return pages_of


def test_the_first_page_as_a_picture_has_its_ink_where_the_pdf_has(tmp_path):
    document = report(draft=True)
    write_pdf(document, tmp_path / "report.pdf")
    printed = pypdfium2.PdfDocument((tmp_path / "report.pdf").read_bytes())[0].render(96 / 72).to_numpy()[:1100]
    image = first_page(document, 1)
    drawn = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), -1, 4)[:1100]
    ink = [each[:, :790, 1].reshape(55, -1).mean(axis=1) for each in (printed, drawn)]
    assert np.corrcoef(ink)[0, 1] > 0.95


def test_a_page_break_leaves_no_page_empty(pages_of):
    first, second = pages_of(Document("Title", [PageBreak(), PageBreak(), Paragraph("Overleaf"), PageBreak()]))
    assert "Overleaf" in second and "Overleaf" not in first


def test_a_report_reads_as_text_with_its_margins_on_every_page(pages_of):
    pages = pages_of(report(draft=True))
    assert squeezed(MARKUP) in pages[0]
    assert "Thefirstfinding" in pages[0]
    assert "Oddsratio" in " ".join(pages)
    for number, page in enumerate(pages, 1):
        assert all(text in page for text in ("Case17", "DRAFT", "Notamedical", f"Page{number}of{len(pages)}"))
    assert "DRAFT" not in " ".join(pages_of(report()))


def test_a_long_table_keeps_every_row_and_repeats_its_header(pages_of):
    pages = pages_of(Document("T", [Table(("Name", "Volume"), [(f"row{row}.", "1") for row in range(150)])]))
    assert len(pages) == 4
    assert all(page.count("NameVolume") == 1 for page in pages)
    assert re.findall(r"row\d+\.", "".join(pages)) == [f"row{row}." for row in range(150)]


def test_a_wide_table_is_continued_with_no_number_broken(pages_of):
    values = [f"{column}000.25" for column in range(40)]
    text = " ".join(pages_of(Document("T", [Table(["Name", *map(str, range(40))], [["Age", *values]])])))
    assert "".join(values) in re.sub(r"Name\d+Age", "", text)
    assert text.count("Age") > 1


@pytest.mark.parametrize(
    "block", [Paragraph, Notice, lambda text: Facts([("Comment", text)]), lambda text: Table("ab", [("x", text)])]
)
def test_text_longer_than_a_page_loses_no_word(pages_of, block):
    words = [f"wörd{index}" for index in range(2000)]
    pages = pages_of(Document("T", [block("🙂 " + " ".join(words))]))
    assert re.findall(r"wörd\d+", "".join(pages)) == words


def test_a_heading_is_never_the_last_thing_on_a_page(pages_of):
    for filler in range(34, 40):
        pages = pages_of(Document("T", [*[Paragraph("x")] * filler, Heading("Head"), Table(["Column"], [["cell"]])]))
        assert all(("Head" in page) == ("cell" in page) for page in pages)


def test_a_picture_keeps_its_sides(pages_of, tmp_path):
    pixels = np.zeros((50, 50, 3), np.uint8)
    pixels[:, :25, 0] = pixels[:, 25:, 2] = 255
    pages_of(Document("T", [Pictures([Picture(pixels, sides=("R", "L"))], per_row=1)]))
    page = pypdfium2.PdfDocument(tmp_path / "report.pdf")[0]
    seen, text = np.asarray(page.render().to_pil().convert("RGB")), page.get_textpage()
    red, blue = (np.nonzero((seen == colour).all(axis=2))[1] for colour in ((255, 0, 0), (0, 0, 255)))
    right, left = (text.get_charbox(text.search(side, match_case=True).get_next()[0])[0] for side in "RL")
    assert red.min() < right < red.max() < left < blue.max()


def test_a_failed_write_raises(tmp_path):
    with pytest.raises(FileNotFoundError):
        write_pdf(Document("T", []), tmp_path / "absent" / "report.pdf")


def test_it_needs_no_display_and_its_metadata_names_nobody(tmp_path):
    script = (
        "import sys, pathlib; from medclust_gui.figures.pdf.writer import first_page, write_pdf;"
        "from tests.figures.builders import report;"
        "write_pdf(report(), pathlib.Path(sys.argv[1])); assert 'pyqtgraph' not in sys.modules"
    )
    bare = {name: value for name, value in os.environ.items() if "DISPLAY" not in name and name != "QT_QPA_PLATFORM"}
    path = tmp_path / "private-name.pdf"
    subprocess.run([sys.executable, "-c", script, path], env=bare, cwd=Path(__file__).parents[2], check=True)
    document = pypdfium2.PdfDocument(path)
    metadata = document.get_metadata_dict(skip_empty=True)
    assert set(metadata) <= {"Title", "Creator", "Producer", "CreationDate", "ModDate"}
    assert metadata["Title"] == "Head CT report"
    assert b"private-name" not in path.read_bytes()
    assert document[0].get_size() == pytest.approx((595, 842), abs=1)

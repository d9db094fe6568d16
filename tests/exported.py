"""Reads back what an export wrote."""

import csv

import pypdfium2


def read_rows(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def pdf_text(path):
    """Every page's words, with single spaces between them."""
    pages = pypdfium2.PdfDocument(path.read_bytes())
    return " ".join(word for page in pages for word in page.get_textpage().get_text_range().split())

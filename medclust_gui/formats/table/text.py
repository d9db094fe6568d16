"""Reads CSV and its relatives: encoding, separator and cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import filterfalse, islice

from medclust_gui.cohort.cells import number_readings
from medclust_gui.formats.table.grid import Grid, grid_from_rows, tidy
from medclust_gui.formats.table.options import AUTO, ENCODINGS, SEPARATORS, needing
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.progress import Progress
from medclust_gui.jobs.wording import shortened

CANDIDATES = ("ascii", "utf-8-sig", *ENCODINGS)
# The detector's first choice is never overruled. The user is asked unless it leads the others by these tuned factors.
CLEAR_LEAD, CLEAR_LEAD_OVER_WESTERN = 1.3, 2
SIGNS = "µ°±²³×½£€®·–—‘’“”ï\xa0".encode("cp1252")  # of units, typography and "naïve", which tell no language
EVIDENCE_LINES = 2_000
SAMPLE_CHARACTERS, SAMPLE_LINES = 200_000, 100
LONG_TEXT = 100_000  # characters; a shorter one is read before Arrow could be imported
_CONTROL = re.compile(rb"[\0-\x08\x0e-\x1f]")
_WORD = re.compile(rb"[@-\xff]+")  # letters of any code page, with the second bytes of Asian ones
_NAMES = {"big5hkscs": "cp950", "euc_jis_2004": "euc-jp"}  # chardet's for ours
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*$', re.MULTILINE)


def decode(data: bytes, encoding: str) -> tuple[str, str]:
    """The text, with plain line ends, and its encoding."""
    if encoding == AUTO:
        # Plain ASCII is spared the detector, which takes 0.15 s to load.
        encoding = "ascii" if data.isascii() and not _CONTROL.search(data, 0, 1000) else _detect(_evidence(data))
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except UnicodeError:
        cause = f"it is not {ENCODINGS.get(encoding, encoding)} text; choose another encoding."
        raise needing("--encoding NAME", cause) from None
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text, encoding


def _evidence(data: bytes) -> bytes:
    """The distinct words that have letters beyond ASCII. Digits and repeats would drown them."""
    if data.isascii() or b"\0" in data[:1000]:  # UTF-16, or no text at all
        return data[:1000]
    lines = islice(filterfalse(bytes.isascii, io.BytesIO(data)), EVIDENCE_LINES)
    words = dict.fromkeys(_WORD.findall(b"".join(lines)))
    return b" ".join(word for word in words if not word.translate(None, SIGNS).isascii())


def _detect(evidence: bytes) -> str:
    import chardet

    found = chardet.detect_all(
        evidence, ignore_threshold=True, include_encodings=CANDIDATES, compat_names=False, empty_input_encoding="cp1252"
    )
    scores = {_NAMES.get(name, name): each["confidence"] for each in found if (name := each["encoding"])}
    leads = dict.fromkeys(scores, CLEAR_LEAD) | {"cp1252": CLEAR_LEAD_OVER_WESTERN}
    close = [name for name, score in scores.items() if score * leads[name] >= found[0]["confidence"]]
    if not close:
        raise UserError("it holds binary data, not a table of text")
    readings = {evidence.decode(name, "replace"): name for name in reversed(close)}
    if len(readings) > 1:
        agreed = set.intersection(*(set(text.split()) for text in readings))
        telling = {name: [word for word in text.split() if word not in agreed] for text, name in readings.items()}
        shown = (f'{ENCODINGS[n]} ({n}: "{shortened(" ".join(telling[n]), 24)}")' for n in reversed(telling))
        raise needing("--encoding NAME", f"its letters could be {' or '.join(shown)}; choose the encoding.")
    return close[0]


def find_separator(text: str) -> str:
    """The separator that gives most lines the same number of cells. Ties go to the one least likely in a value."""
    names = {mark: name for name, mark in SEPARATORS.items()}
    if (hint := _EXCEL_HINT.match(text)) and hint[1] in names:
        return names[hint[1]]
    sample = text[:SAMPLE_CHARACTERS].split("\n")
    lines = [*islice((line for line in sample if line.strip() and not line.startswith("#")), SAMPLE_LINES)]
    if lines[1:] and "," not in lines[0] and all(number_readings(line.strip()) for line in lines[1:]):
        return "semicolon"  # one column, whose commas are decimal commas

    def agreement(name: str) -> float:
        try:
            widths = Counter(map(len, _reader("\n".join(lines), SEPARATORS[name], strict=False)))
        except csv.Error:
            return 0
        share = max((count for width, count in widths.items() if width > 1), default=0) / max(widths.total(), 1)
        return share if name != "space" else 0.3 * (share > 0.9)  # any text has spaces, so they are the last resort

    return max(SEPARATORS, key=agreement)


def _reader(text: str, separator: str, strict: bool) -> Iterator[list[str]]:
    lines = io.StringIO(text)
    stripped = (line.strip() for line in lines) if separator == " " else lines
    return csv.reader(stripped, delimiter=separator, skipinitialspace=True, strict=strict)


def split_cells(text: str, separator: str, decimal: str | None, progress: Progress) -> Grid:
    grid = None
    if len(text) > LONG_TEXT and separator != " ":
        from medclust_gui.formats.table.splitting import split_with_arrow

        with suppress(csv.Error):  # the rows below name the place
            width = max(map(len, islice(_reader(text[:SAMPLE_CHARACTERS], separator, strict=False), SAMPLE_LINES)))
            grid = split_with_arrow(text, separator, max(width, 1), decimal, progress)
    return grid or grid_from_rows(_checked_rows(text, separator), tidy, progress)


def _checked_rows(text: str, separator: str) -> Iterator[list[str]]:
    done = 0
    try:
        for row in _reader(text, separator, strict=True):
            done += 1
            yield row
    except csv.Error as error:
        cause = f"a quotation mark in row {done + 1:,} of the file is not closed where its cell ends"
        if "limit" in str(error):
            cause += f", or a cell there is longer than {csv.field_size_limit():,} characters"
        raise UserError(cause) from None

"""How a table file is to be read, and the limits on its size."""

from dataclasses import dataclass

from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.settings import Settings, setting

MAX_BYTES = 500_000_000  # of a text file, or of a workbook once unpacked
MAX_ROWS = 2_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 50_000_000

AUTO = "auto"
SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}
DECIMAL_MARKS = {"point": ".", "comma": ","}
ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1254": "Turkish",
    "cp1251": "Cyrillic",
    "cp932": "Japanese",
    "cp949": "Korean",
    "gb18030": "Chinese",
    "mac-roman": "Western European (Mac)",
    "cp1253": "Greek",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp950": "Traditional Chinese",
    "cp1257": "Baltic",
    "cp874": "Thai",
    "iso8859-2": "Central European (ISO)",
    "koi8-r": "Cyrillic (KOI8)",
    "cp866": "Cyrillic (DOS)",
    "cp850": "Western European (DOS)",
    "euc-jp": "Japanese (EUC)",
}


def _choice(label: str, help_text: str, choices: dict[str, str]) -> str:
    return setting(AUTO, label, help_text, choices={AUTO: "Automatic", **choices})


@dataclass(frozen=True)
class ReadOptions(Settings):
    sheet: str = setting("", "Sheet", "The workbook's sheet. By default, the fullest.", in_form=False, metavar="NAME")
    header_row: int | None = setting(
        None,
        "Header row",
        "The file's row that holds the column names; 0 if there is none.",
        within=(0, MAX_ROWS),
        metavar="N",
    )
    separator: str = _choice("Separator", "What stands between two cells.", {key: key.title() for key in SEPARATORS})
    decimal: str = _choice(
        "Decimal mark", "Settles whether 1,234 is about one or over a thousand.", {"point": "1.5", "comma": "1,5"}
    )
    encoding: str = _choice("Encoding", "Change it if accented letters look wrong.", ENCODINGS)


def needing(flag: str, cause: str) -> UserError:
    """A refusal that a reading option mends. The window offers the form, and the command line prints the note."""
    error = UserError(cause)
    error.add_note(f"Use {flag}.")
    return error


def check_size(rows: int, columns: int) -> None:
    for count, limit, what in ((rows, MAX_ROWS, "rows"), (columns, MAX_COLUMNS, "columns")):
        if count > limit:
            raise UserError(f"the table has over {limit:,} {what}, which is the limit")
    if rows * columns > MAX_CELLS:
        raise UserError(f"the table has over {MAX_CELLS:,} cells, which is the limit")


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise UserError(f"it holds over {MAX_BYTES // 10**6} MB of data, which is the limit for a table")

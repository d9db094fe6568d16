"""The text of headers, sidecar files and annotations, which vendors write in the code page of the ward's computer."""

from collections.abc import Iterable
from pathlib import Path

import chardet

from medclust_gui.formats.eeg.limits import MAX_TEXT_BYTES, check_limit

ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252", "cp932", "cp1251", "gb18030", "cp949")


def encoding_of(data: bytes) -> str:
    """Judged by the distinct words that are not ASCII, whose evidence the rest would drown."""
    words = b" ".join(dict.fromkeys(word for word in data.replace(b",", b" ").split() if not word.isascii()))
    return chardet.detect(words or b"ascii", include_encodings=ENCODINGS, compat_names=False)["encoding"] or "utf-8"


def read_text(path: Path) -> str:
    check_limit(path, "bytes", path.stat().st_size, MAX_TEXT_BYTES)
    data = path.read_bytes()
    return data.decode(encoding_of(data), "replace")


def read_sections(path: Path) -> dict[str, list[str]]:
    """The lines under each [heading] of a file like an INI file, by the heading in lower case."""
    sections: dict[str, list[str]] = {"": []}
    lines = sections[""]
    for line in map(str.strip, read_text(path).splitlines()):
        if line.startswith("[") and line.endswith("]"):
            lines = sections.setdefault(line[1:-1].strip().lower(), [])
        elif line and not line.startswith(";"):
            lines.append(line)
    return sections


def entries(lines: Iterable[str]) -> dict[str, str]:
    """Each `key=value`, by the key in lower case."""
    return {
        key.strip().lower(): value.strip() for key, equals, value in (line.partition("=") for line in lines) if equals
    }


def decimal(text: str) -> float:
    """Written with a point or a comma."""
    return float(text.replace(",", "."))

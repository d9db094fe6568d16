"""The values of DICOM tags. Plain ones are taken from their bytes, which is far quicker than pydicom's classes."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from pydicom.datadict import tag_for_keyword
from pydicom.dataelem import RawDataElement
from pydicom.dataset import Dataset
from pydicom.tag import BaseTag

Numbers = tuple[float, ...]


@cache
def tag(keyword: str) -> BaseTag:
    return BaseTag(tag_for_keyword(keyword))  # type: ignore[arg-type]


def text(header: Dataset, keyword: str) -> str:
    """A tag of plain ASCII, such as a code or UID; empty if absent."""
    element = header.get_item(tag(keyword))
    if isinstance(element, RawDataElement):
        return (element.value or b"").decode("latin-1").strip("\0 ")
    return "" if element is None else _joined(element.value)


def words(header: Dataset, keyword: str) -> str:
    """A tag of free text, in the file's character set."""
    return _joined(header.get(keyword))


def short(header: Dataset, keyword: str) -> int:
    """A 16-bit unsigned tag that must be there."""
    element = header.get_item(tag(keyword))
    if isinstance(element, RawDataElement) and element.value:
        return int.from_bytes(element.value, "little" if element.is_little_endian else "big")
    return int(header[keyword].value)


def numbers(header: Dataset, keyword: str, count: int) -> Numbers:
    """A tag of decimal strings; empty if absent."""
    written = text(header, keyword)
    if not written.strip("\\ "):
        return ()
    # Some exporters follow their locale and write a decimal comma.
    values = tuple(map(float, written.replace(",", ".").split("\\")))
    if len(values) != count or not sum(map(abs, values)) < 1e12:
        raise ValueError(keyword)
    return values


def number(header: Dataset, keyword: str, default: float) -> float:
    return (numbers(header, keyword, 1) or (default,))[0]


def hint(header: Dataset, keyword: str, default: float) -> float:
    """A number that nothing is measured by, so that an anonymiser's word in its place does no harm."""
    try:
        return number(header, keyword, default)
    except ValueError:
        return default


def functional_group(header: Dataset, index: int, keyword: str) -> Dataset:
    """Where a frame's tags of one group are (PS3.3 C.7.6.16): its own item, the shared one, or the header itself."""
    return (functional_items(header, index, keyword) or [header])[0]


def functional_items(header: Dataset, index: int, keyword: str) -> Sequence[Dataset]:
    for sequence, item in (("PerFrameFunctionalGroupsSequence", index), ("SharedFunctionalGroupsSequence", 0)):
        groups = header[tag(sequence)].value if tag(sequence) in header else None
        if groups and tag(keyword) in groups[item] and (items := groups[item][tag(keyword)].value):
            return items
    return ()


def is_uid(value: str) -> bool:
    return bool(re.fullmatch(r"[0-9.]{1,64}", value))


def _joined(value: Any) -> str:
    if isinstance(value, Sequence) and not isinstance(value, str | bytes):
        return "\\".join(map(str, value))
    return "" if value is None else str(value).strip()

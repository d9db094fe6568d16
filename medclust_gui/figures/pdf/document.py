"""What a report says, apart from how it is laid out. Free of Qt. All text is plain text."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

import numpy as np

from medclust_gui.figures.charts.chart import Chart, Chart3D


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 1  # or 2


@dataclass(frozen=True)
class Paragraph:
    text: str
    small: bool = False  # for footnotes


@dataclass(frozen=True)
class Notice:
    """What the reader must not miss, in a tinted box."""

    text: str
    urgent: bool = False  # red, where it is otherwise amber


@dataclass(frozen=True)
class Facts:
    """Names with their values, in one or two columns."""

    pairs: Sequence[tuple[str, str]]
    columns: int = 1


@dataclass(frozen=True)
class Table:
    """Columns of numbers are set to the right. A table too wide for the page is continued below itself."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    swatches: Sequence[str | None] = ()  # a colour before each row's first cell


@dataclass(frozen=True, eq=False)
class Picture:
    pixels: np.ndarray  # uint8, square pixels: (height, width), (height, width, 3) or (height, width, 4)
    caption: str = ""
    sides: tuple[str, str] = ("", "")  # written at its left and right edge, such as ("R", "L")


@dataclass(frozen=True)
class Pictures:
    pictures: Sequence[Picture]
    per_row: int = 3


@dataclass(frozen=True)
class Charts:
    """Charts side by side."""

    charts: Sequence[Chart | Chart3D]
    caption: str = ""
    _: KW_ONLY
    per_row: int = 2
    height_mm: float | None = None  # of each row; None leaves room for every category


@dataclass(frozen=True)
class PageBreak:
    """What follows starts a page, unless it does so already."""


Block = PageBreak | Heading | Paragraph | Notice | Facts | Table | Pictures | Charts


@dataclass(frozen=True)
class Document:
    title: str  # also goes into the file's metadata, so it names no patient
    blocks: Sequence[Block]
    _: KW_ONLY
    header: str = ""  # at the top of every page: whose report this is
    footer: str = ""  # at the foot of every page, beside its number
    draft: bool = False  # marks every page as not signed

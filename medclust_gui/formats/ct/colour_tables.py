"""The names and colours of a label map, for 3D Slicer and ITK-SNAP."""

import re
from collections.abc import Iterable
from pathlib import Path

SLICER_NAME = "labels-slicer.ctbl"
ITK_SNAP_NAME = "labels-itksnap.txt"

LabelEntry = tuple[int, str, tuple[int, int, int]]  # value, name, and red, green, blue from 0 to 255


def write_colour_tables(entries: Iterable[LabelEntry], folder: Path) -> None:
    slicer = ["# Color table file", "# value name red green blue alpha", "0 Background 0 0 0 0"]
    snap = ["# ITK-SnAP Label Description File", "# value red green blue alpha visible mesh name"]
    snap.append('0 0 0 0 0 0 0 "Background"')
    for value, name, (red, green, blue) in sorted(entry for entry in entries if entry[0]):
        # Slicer splits at spaces and shows underscores as spaces; ITK-SNAP reads from quote to quote.
        words = name.replace('"', "'").split() or [f"Label_{value}"]
        slicer.append(f"{value} {'_'.join(words)} {red} {green} {blue} 255")
        snap.append(f'{value} {red} {green} {blue} 1 1 1 "{" ".join(words)}"')
    for file_name, lines in ((SLICER_NAME, slicer), (ITK_SNAP_NAME, snap)):
        (folder / file_name).write_text("\n".join(lines) + "\n", encoding="utf-8")


def read_label_names(folder: Path) -> dict[int, str]:
    """The names in the folder's ITK-SNAP table, if it has one."""
    path = folder / ITK_SNAP_NAME
    table = path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""
    return {int(value): name for value, name in re.findall(r'^(\d{1,3}) [^"\n]*"(.*)"$', table, re.MULTILINE)}

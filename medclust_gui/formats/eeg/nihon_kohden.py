"""Reads Nihon Kohden's .EEG with its sidecars: .21E names the inputs, .LOG holds the events and .PNT the start."""

import struct
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from medclust_gui.eeg.channels import Stated
from medclust_gui.formats.eeg.contents import Contents, Resumption
from medclust_gui.formats.eeg.files import beside, linked
from medclust_gui.formats.eeg.mne_raw import PER_VOLT, annotations_of, contents_of
from medclust_gui.formats.eeg.text import encoding_of, entries, read_sections
from medclust_gui.jobs.errors import FileError
from medclust_gui.jobs.wording import printable

MARKS = (b"EEG-", b"QI-4", b"DAE-")  # how the file begins
CONTROL_ADDRESS, BLOCK_COUNT, BLOCK_ENTRY = 0x92, 17, 20
# A waveform block: its start as six BCD bytes, its rate, its length in tenths of a second, and its number of inputs.
WAVEFORM = struct.Struct("<20x6sHI6xB")
INPUT_ENTRY = 10


def read_nihon_kohden(path: Path, scratch: Path) -> Contents:
    import mne

    with path.open("rb") as file:
        if not file.read(4).startswith(MARKS):
            raise FileError(
                path,
                "it is not a Nihon Kohden file, and has no BrainVision header (.vhdr) beside it. "
                "If it comes from a Nicolet system, export it there as EDF.",
            )
    names, log, start = (beside(path, ending) for ending in (".21E", ".LOG", ".PNT"))
    (scratch / "a.21E").touch()  # MNE then names and scales the inputs by their numbers
    link = linked(scratch, {"a.EEG": path, "a.LOG": log, "a.PNT": start})
    raw = mne.io.read_raw_nihon(link or path, encoding="latin-1", verbose="warning")
    rate, (inputs, blocks) = float(raw.info["sfreq"]), _blocks(path)

    sections = read_sections(names) if names else {}
    renamed = entries([*sections.get("electrode", ()), *sections.get("reference", ())])
    labels = {int(number): name for number, name in renamed.items() if number.isdecimal() and name}
    reference = entries(sections.get("system_setup", ())).get("systemreference", "")
    channels = [
        Stated(labels.get(number, usual), rate, "µV", reference=reference)
        for number, usual in zip(inputs, raw.ch_names, strict=True)
    ]

    events = [each for each in raw.annotations.description if not each.endswith(" boundary")]
    encoding = encoding_of(" ".join(events).encode("latin-1"))
    annotations = [
        replace(each, text=printable(text.encode("latin-1").decode(encoding, "replace")).strip())
        for each, text in zip(annotations_of(path, raw), raw.annotations.description, strict=True)
        if not text.endswith(" boundary")
    ]
    began = blocks[0][1]
    resumptions = [Resumption(at, (date - began).total_seconds() if date and began else None) for at, date in blocks]
    contents = contents_of(path, raw, resumptions, annotations, [PER_VOLT] * len(channels))
    notes = [] if names else ["No .21E file lies beside it, so the inputs have Nihon Kohden's usual names."]
    files = [path, *filter(None, (names, log, start))]
    return replace(contents, channels=channels, files=files, started=contents.started or began, notes=notes)


def _blocks(path: Path) -> tuple[bytes, list[tuple[float, datetime | None]]]:
    """The number of each input, and for each piece the seconds of signal before it and its time of day."""
    with path.open("rb") as file:

        def at(address: int, size: int) -> bytes:
            file.seek(address)
            return file.read(size)

        control = int.from_bytes(at(CONTROL_ADDRESS, 4), "little")
        blocks, samples = [], 0
        for number in range(at(control + BLOCK_COUNT, 1)[0]):
            address = int.from_bytes(at(control + BLOCK_COUNT + 1 + number * BLOCK_ENTRY, 4), "little")
            digits, rate, tenths, count = WAVEFORM.unpack(at(address, WAVEFORM.size))
            inputs, date, rate = file.read(count * INPUT_ENTRY)[::INPUT_ENTRY], None, rate & 0x3FFF
            with suppress(ValueError):
                date = datetime.strptime(digits.hex(), "%y%m%d%H%M%S")
            blocks.append((samples / rate, date))
            samples += tenths * rate // 10
    return inputs, blocks

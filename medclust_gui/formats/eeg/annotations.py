"""The annotation signal of EDF+: reading the records' true times and the notes, and writing a file of events.

The grammar is that of https://www.edfplus.info/specs/edfplus.html#tal.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import edfio
import numpy as np

from medclust_gui.eeg.recording import Annotation, Recording, Stretch
from medclust_gui.formats.eeg.contents import Timeline, pause_notes
from medclust_gui.formats.eeg.limits import MAX_ANNOTATIONS, MAX_STRETCHES, check_limit
from medclust_gui.formats.eeg.text import encoding_of
from medclust_gui.jobs.errors import FileError
from medclust_gui.jobs.wording import printable

_NUMBER = rb"\d{1,12}(?:\.\d{0,30})?"
_STAMP = re.compile(rb"[+-]%s(?=\x14\x14)" % _NUMBER)
_LIST = re.compile(rb"([+-]%s)(?:\x15(%s))?\x14(.*)\x14" % (_NUMBER, _NUMBER), re.DOTALL)
# Nihon Kohden's exports leave out the zero byte between a record's time stamp and the list that follows it.
_UNPARTED = re.compile(rb"(?<=\x14\x14)(?=[+-]%s(?:\x15%s)?\x14[^\x14\0])" % (_NUMBER, _NUMBER))
JITTER_S = 0.01  # writers round their time stamps
EDF_YEARS = range(1985, 2085)


def read_timeline(
    path: Path, blocks: Iterable[Sequence[np.ndarray]], record_s: float, has_pauses: bool, edition: int
) -> tuple[Timeline, float]:
    """And the first record's time. Each block holds the bytes (records, n) of every annotation signal."""
    stamps: list[float] = []
    lists: list[bytes] = []
    for signals in blocks:
        for number, signal in enumerate(signals):
            for record in np.ascontiguousarray(signal).view(f"S{signal.shape[1]}").ravel().tolist():
                if number == 0:
                    stamp = _STAMP.match(record)
                    stamps.append(float(stamp[0]) if stamp else np.nan)
                    if stamp and len(record) == stamp.end() + 2:
                        continue
                lists += filter(None, _UNPARTED.sub(b"\0", record).split(b"\0"))
                if len(lists) > 2 * MAX_ANNOTATIONS:  # each may follow a time stamp
                    break
            if len(lists) > 2 * MAX_ANNOTATIONS:
                raise FileError(path, f"it has more than {MAX_ANNOTATIONS:,} annotations, which is the limit.")
    onsets, notes = _record_onsets(path, np.array(stamps), record_s, has_pauses)
    annotations, trouble = _annotations(lists, float(onsets[0]))
    check_limit(path, "annotations", len(annotations), MAX_ANNOTATIONS)
    timeline = Timeline(_stretches(path, onsets - onsets[0], record_s, edition), annotations)
    return replace(timeline, notes=(*notes, *pause_notes(timeline), *trouble)), float(onsets[0])


def write_annotations(path: Path, annotations: Sequence[Annotation], recording: Recording, dated: bool) -> None:
    """An EDF+ file of annotations alone, on the recording's clock. It names no patient."""
    started = recording.started
    day = started.date() if started and dated and recording.date_known and started.year in EDF_YEARS else None
    entries = [
        edfio.EdfAnnotation(round(entry.onset, 4), round(entry.duration, 4), " ".join(printable(entry.text).split()))
        for entry in annotations
    ]
    edfio.Edf(
        [],
        recording=edfio.Recording(startdate=day),
        starttime=started.time() if started else None,
        annotations=iter(entries),  # edfio refuses an empty list, but a recording may have no events
    ).write(path)


def _record_onsets(path: Path, stamps: np.ndarray, record_s: float, has_pauses: bool) -> tuple[np.ndarray, list[str]]:
    readable = np.isfinite(stamps)
    if readable.all() and (np.diff(stamps) > record_s - JITTER_S).all():
        if not has_pauses and len(stamps) > 1 and (np.diff(stamps) > record_s + JITTER_S).all():
            raise FileError(path, "it is damaged: the length of its records disagrees with their time stamps.")
        return stamps, []
    if has_pauses:
        raise FileError(path, "the times of its records are damaged, so its pauses cannot be placed.")
    regular = np.arange(len(stamps)) * record_s
    shifts = (stamps - regular)[readable]
    shift = float(np.median(shifts)) if len(shifts) else 0.0
    if 2 * np.count_nonzero(np.abs(shifts - shift) < JITTER_S) <= len(stamps):
        raise FileError(path, "it is damaged: most of its records are not where its header says they are.")
    return regular + shift, ["Some time stamps in the file are damaged. It calls itself continuous and was read so."]


def _stretches(path: Path, onsets: np.ndarray, record_s: float, edition: int) -> tuple[Stretch, ...]:
    """A stretch ends where the records have fallen behind by more than rounding explains, at once or bit by bit."""
    if edition == 1:
        firsts = np.flatnonzero(np.diff(onsets, prepend=-np.inf) > record_s + JITTER_S)
    else:
        behind, found = np.maximum.accumulate(onsets - np.arange(len(onsets)) * record_s), [0]
        while (following := int(np.searchsorted(behind, behind[found[-1]] + JITTER_S + 1e-6))) < len(onsets):
            found.append(following)
        firsts = np.array(found)
    check_limit(path, "pauses", len(firsts) - 1, MAX_STRETCHES)
    counts = np.diff(firsts, append=len(onsets))
    return tuple(
        Stretch(float(onsets[first]), count * record_s, first * record_s)
        for first, count in zip(firsts.tolist(), counts.tolist(), strict=True)
    )


def _annotations(lists: list[bytes], first_onset: float) -> tuple[tuple[Annotation, ...], list[str]]:
    matches = [match for entry in lists if (match := _LIST.fullmatch(entry))]
    texts = b" ".join(match[3].replace(b"\x14", b" ") for match in matches)
    encoding = encoding_of(texts)
    trouble = []
    if texts.decode(encoding, "replace").encode() != texts:
        trouble.append("The annotations are not in UTF-8, as EDF+ requires. Accents may be shown wrongly.")
    found = [
        Annotation(round(float(match[1]) - first_onset, 9), float(match[2] or 0), printable(text))
        for match in matches
        for text in match[3].decode(encoding, "replace").split("\x14")
        if text
    ]
    if lost := len(lists) - len(matches):
        trouble.append(f"Damaged annotations were left out: {lost:,}.")
    return tuple(sorted(found, key=lambda annotation: annotation.onset)), trouble

"""What a CT series' values stand for, where that is not plain Hounsfield units.

The terms are those of Image Type, Frame Type and Rescale Type (PS3.3 C.8.2.1.1.1, C.8.16.1 and C.11.1.1.2), with the
words that scanners put in a description when they set none of them.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from math import prod

from pydicom import uid

from medclust_gui.ct.volume import LOSSY, MONOENERGETIC, PROJECTION, STRONGLY_LOSSY, VIRTUAL_NON_CONTRAST
from medclust_gui.formats.ct.dicom.header import Frame, Image
from medclust_gui.formats.ct.dicom.protocol import plain_text
from medclust_gui.formats.ct.dicom.tags import functional_group, text

STRONG_RATIO = 20  # tuned: one head in JPEG 2000 kept its infarct up to 40:1, and gained false ones at 100:1

_PERFUSION, _MATERIAL, _SPECTRAL = "a perfusion map", "a spectral material map", "a spectral map"
_MAPS_BY_TERM = {
    _PERFUSION: re.compile(r"\b(?:R?CB[FV]|MTT|TTP|TTD|TMAX|ML/100)"),
    _MATERIAL: re.compile(r"\b(?:MAT_(?:SPECIFIC|FRACTIONAL|MODIFIED|VALUE_BASED)|MG/?(?:ML|CM3)|PCT\b)"),
    _SPECTRAL: re.compile(r"\b(?:EFF_ATOMIC_NUM|ELECTRON_DENSITY|Z_EFF|EDW?\b|HU_MOD)"),
    "a subtraction image": re.compile(r"\bSUBTRACTION\b"),
}
_MAPS_BY_WORD = {
    _PERFUSION: re.compile(r"\b(?:r?cb[fv]|mtt|ttp|ttd|t-?max|blood (?:flow|volume)|mean transit|time to peak)\b"),
    _MATERIAL: re.compile(r"\biodine (?:map|density|no water|overlay|water)\b|\bwater iodine\b|\bmg/ml\b.*\bmap\b"),
    _SPECTRAL: re.compile(r"\b(?:z ?-?eff(?:ective)?|effective ?-?z|electron density|rho/z)\b"),
}
_MARKS = {  # by term, by word, and what the reader is told
    VIRTUAL_NON_CONTRAST: (
        re.compile(r"\b(?:MAT_REMOVED|VNC|VUE)\b"),
        re.compile(r"\b(?:vnc|gsi vue|virtual (?:non|un)[ -]?(?:contrast|enhanced))\b"),
        "This is a virtual non-contrast image: iodine was removed by calculation, so its densities are estimates.",
    ),
    MONOENERGETIC: (
        re.compile(r"\b(?:VMI|MONOE\w*)\b"),
        re.compile(r"\b(?:vmi|mono ?e\w*|mono\+)|\d ?kev\b"),
        "This is a virtual monoenergetic image. Away from about 70 keV its densities differ from those of a plain CT.",
    ),
    PROJECTION: (
        re.compile(r"\b(?:MIP|MINIP|MAXIMUM|MINIMUM)\b"),
        re.compile(r"\b(?:mip|minip)\b"),
        "Each slice is a projection of the highest or lowest values in a slab, which changes densities and sizes.",
    ),
}
_ALWAYS_LOSSY = (uid.JPEGBaseline8Bit, uid.JPEGExtended12Bit)
_USUALLY_LOSSY = (uid.JPEGLSNearLossless, uid.JPEG2000, uid.JPEG2000MC, uid.HTJ2K)


@lru_cache(maxsize=64)
def map_named_by(terms: str) -> str:
    """What kind of map a frame's `terms` make it; empty for HU."""
    return next((kind for kind, pattern in _MAPS_BY_TERM.items() if pattern.search(terms.upper())), "")


def units_problem(frame: Frame) -> str:
    header = frame.image.header
    described = plain_text(header, "SeriesDescription")
    kind = map_named_by(frame.terms) or next((k for k, words in _MAPS_BY_WORD.items() if words.search(described)), "")
    if not kind and {"DERIVED", "PERFUSION"} <= set(frame.terms.split("\\")) and "HU" not in frame.terms.split("\\"):
        kind = _PERFUSION
    mapping = functional_group(header, frame.index, "RealWorldValueMappingSequence")
    mapping = (header.get("RealWorldValueMappingSequence") or [header])[0] if mapping is header else mapping
    for units in mapping.get("MeasurementUnitsCodeSequence") or ():
        if not kind and not re.search("hnsf|^hu$", text(units, "CodeValue"), re.IGNORECASE):
            kind = "a map of another quantity"
    if kind:
        return f"it is {kind}, whose values are not Hounsfield units."
    if not frame.rescale and "ModalityLUTSequence" in header:
        return "its values pass through a Modality LUT in place of a Rescale Intercept, which no CT scanner writes."
    return "its Rescale Slope is 0, so all its values would be equal." if frame.scaling[0] == 0 else ""


def processing_of(frames: Sequence[Frame]) -> dict[str, str]:
    """Each mark that these frames earn, with the note that explains it."""
    terms = "\\".join({frame.terms for frame in frames}).upper()
    described = plain_text(frames[0].image.header, "SeriesDescription")
    found = {mark: note for mark, (term, word, note) in _MARKS.items() if term.search(terms) or word.search(described)}
    if lossy := [image for image in {frame.image for frame in frames} if _is_lossy(image)]:
        ratio = max(map(_ratio, lossy))
        by_how_much = f"by {ratio:.0f}:1" if ratio > 1 else "by a ratio that they do not state"
        harm = (
            "Their densities and fine detail cannot be trusted" if ratio > STRONG_RATIO else "Faint changes may be lost"
        )
        note = f"The images were compressed with loss, {by_how_much}. {harm}: use the originals if you can."
        found[STRONGLY_LOSSY if ratio > STRONG_RATIO else LOSSY] = note
    return found


def _is_lossy(image: Image) -> bool:
    stated = text(image.header, "LossyImageCompression")
    if stated == "01" or image.syntax in _ALWAYS_LOSSY:
        return True
    return stated != "00" and (image.syntax in _USUALLY_LOSSY or _stated_ratio(image) > 1)


def _ratio(image: Image) -> float:
    if (stated := _stated_ratio(image)) or image.syntax not in _ALWAYS_LOSSY + _USUALLY_LOSSY:
        return stated
    return 2 * prod(image.shape) / max(image.file.size - image.pixels_at, 1)


def _stated_ratio(image: Image) -> float:
    """The strongest step, if there were several. 0 if none is stated."""
    with suppress(ValueError):
        return min(max(map(float, text(image.header, "LossyImageCompressionRatio").split("\\"))), 1e4)
    return 0

"""What a series' tags say of how it was scanned, in the words of several vendors and languages."""

import re
from functools import lru_cache

from pydicom.dataset import Dataset

from medclust_gui.formats.ct.dicom.tags import functional_group, functional_items, hint, tag, text, words

_AGENT = r"(?:iv ?)?(?:contrast[eo]?|contr|con|kontrast(?:mittel|li)?|km|cm|ce|iv|injection|inj|mdc|enh\w*)"
_PLAIN = re.compile(
    rf"\b(?:non?|not|w/?o|w/out|without|pre|un|sans|avant|ohne|sin|sem|senza|zonder)[ -]*{_AGENT}\b"
    r"|\b(?:plain|nativ[eo]?|natif|ncct|nect|nc|kontrastsiz|simple|blanco)\b"
    r"|\b(?:w/?o|without|pre)(?=[ \d]*(?:mm)?$)|(?<![a-z0-9])(?:c-|-c)(?![a-z0-9])"
)
_WITH_AGENT = re.compile(
    rf"\b(?:with|w/?|post|avec|apres|mit|nach|con|com|met)[ -]*{_AGENT}\b|(?<![a-z])c ?\+|\+ ?c(?![a-z])"
)
_ENHANCED = re.compile(
    rf"{_WITH_AGENT.pattern}|angio|\b(?:contrast[eo]?|kontrast\w*|km|ce|cect|ct[avp]|enhanced|injecte)\b"
    r"|\b(?:perfusion|arterial|venous)\b"
)
_BOTH = re.compile(
    r"\b(?:w/?o?|with(?:out)?|pre|sans|ohne) ?(?:and|&|\+|/|et|und|-| ) ?(?:w/?o?|with(?:out)?|post|avec|mit)\b"
)
_ENHANCED_TYPES = {"ANGIO", "PERFUSION", "POST_CONTRAST"}  # PS3.3 C.8.16.1.3
_NO_AGENT = re.compile(r"(?:no(?:ne|n)?|n/?a|nil|null|nein|keine?s?|aucun|off|false|unknown|removed|anon\w*|[-0. ]*)")

_SHARP_KERNEL = re.compile(
    r"bone|edge|lung|sharp"  # GE, and the words of others
    r"|^(?!fc)[a-z]{1,2}[6-9]\d[a-z]?\b"  # Siemens: H60s, Hr64, J70h; sharpness from 60 up
    r"|^fc(?:3\d|5\d|8\d)"  # Canon
    r"|^(?:y[a-f]|[del])$"  # Philips
)
_SOFT_KERNEL = re.compile(r"soft|st(?:an)?d|^[a-z]{1,2}[1-5]\d[a-z]?\b|^fc[0-26]|^u[a-c]$")
_BONE_WORDS = re.compile(r"\b(?:bone|bony|knochen|kf|os|osseux|osso|oseo|hueso|kemik)\b")
_HEAD_WORDS = re.compile(r"head|brain|cerebr|crani|crane|skull|stroke|kopf|sch.{1,2}del|hirn|beyin|encef|t.te\b")
_OTHER_PARTS = re.compile(r"chest|thora|lung|abd|pelvi|spine|cervical|neck|sinus|facial|orbit|temporal|extrem|knee")
_NOT_SLICES = re.compile(r"\b(?:localizer|scout|topogram|surview|scanogram|projection image)\b")
_RENDERED = re.compile(r"\b(?:mip|minip|vrt?|3d|screen save|dose)\b")


def has_contrast(header: Dataset) -> bool:
    """A recorded agent outweighs a description: a plain scan so marked is seen and overruled, the reverse is not."""
    described = _said_of_contrast(plain_text(header, "SeriesDescription"))
    if described or records_an_agent(header) or _ENHANCED_TYPES & set(text(header, "ImageType").split("\\")):
        return True
    # A protocol covers several series, so "stroke CTA" says nothing of this one; only an outright "with contrast" does.
    protocol = plain_text(header, "ProtocolName")
    return described is None and bool(_said_of_contrast(protocol) and _WITH_AGENT.search(protocol))


def has_bone_kernel(header: Dataset, index: int = 0) -> bool:
    reconstruction = functional_group(header, index, "CTReconstructionSequence")
    kernels = (text(tags, "ConvolutionKernel") for tags in (reconstruction, *_classic_tags(header, index)))
    kernel = next(filter(None, kernels), "").lower().split("\\")[0]
    if _SHARP_KERNEL.search(kernel) or text(reconstruction, "ConvolutionKernelGroup") in ("BONE", "LUNG"):
        return True
    described = plain_text(header, "SeriesDescription")
    # A soft kernel shown in a bone window is still soft.
    return bool(_BONE_WORDS.search(described)) and not _SOFT_KERNEL.search(kernel)


def shows_other_body_part(header: Dataset) -> bool:
    for keyword in ("SeriesDescription", "BodyPartExamined", "ProtocolName"):
        said = plain_text(header, keyword)
        if _HEAD_WORDS.search(said) or _OTHER_PARTS.search(said):
            return not _HEAD_WORDS.search(said)
    return False


@lru_cache(maxsize=64)
def is_scout(image_type: str) -> bool:
    return bool(_NOT_SLICES.search(image_type.lower()))


def is_rendering(header: Dataset) -> bool:
    """Projections through a slab, and the like: stacked like slices, but a poor choice."""
    return bool(_RENDERED.search(plain_text(header, "ImageType") + " " + plain_text(header, "SeriesDescription")))


def records_an_agent(header: Dataset, index: int = 0) -> bool:
    if usages := functional_items(header, index, "ContrastBolusUsageSequence"):
        return any(text(usage, "ContrastBolusAgentAdministered") == "YES" for usage in usages)
    return any(map(_names_an_agent, _classic_tags(header, index)))


def _names_an_agent(tags: Dataset) -> bool:
    if text(tags, "ContrastBolusAgent") and (agent := plain_text(tags, "ContrastBolusAgent")):
        return not (_NO_AGENT.fullmatch(agent) or _PLAIN.search(agent))
    is_coded = tag("ContrastBolusAgentSequence") in tags and bool(tags.ContrastBolusAgentSequence)
    return is_coded or hint(tags, "ContrastBolusVolume", 0) > 0


def _classic_tags(header: Dataset, index: int) -> list[Dataset]:
    """A series that was converted to one multi-frame image keeps its slices' tags aside (PS3.3 C.7.6.16.2.25)."""
    aside = ("UnassignedPerFrameConvertedAttributesSequence", "UnassignedSharedConvertedAttributesSequence")
    return [header, *(item for keyword in aside for item in functional_items(header, index, keyword))]


def _said_of_contrast(description: str) -> bool | None:
    if _BOTH.search(description):
        return None
    rest, plain = _PLAIN.subn(" ", description)
    if "vnc" in description.split():  # virtual non-contrast is computed from a scan with contrast
        return True
    if bool(plain) == bool(_ENHANCED.search(rest)):
        return None
    return not plain


def plain_text(header: Dataset, keyword: str) -> str:
    return re.sub(r"[_^.,()]", " ", words(header, keyword).lower()).translate(str.maketrans("éèıç", "eeic")).strip()

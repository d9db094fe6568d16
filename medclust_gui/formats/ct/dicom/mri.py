"""Lists and reads an MRI series, to be shown beside a CT. Of a diffusion series it is the trace at the highest b."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from medclust_gui.ct.volume import Volume
from medclust_gui.formats.ct.dicom.header import Frame, Image
from medclust_gui.formats.ct.dicom.identity import identity_of
from medclust_gui.formats.ct.dicom.listing import series_of
from medclust_gui.formats.ct.dicom.pixels import stored_planes
from medclust_gui.formats.ct.dicom.protocol import plain_text
from medclust_gui.formats.ct.dicom.stacks import Stack, same_grid_groups, single_pass
from medclust_gui.formats.ct.dicom.tags import functional_group, text
from medclust_gui.formats.ct.files import blamed_on, on_disk
from medclust_gui.formats.ct.mri import ADC, MRI, as_shown, diffusion_title, most_weighted
from medclust_gui.formats.ct.scan import Scan, Series, make_key
from medclust_gui.jobs.progress import Progress

_DIFFUSION = re.compile(r"diff|dwi|dti|trace|\bb ?=?\d{3,4}")
_ADC = re.compile(r"(?<![a-z])[de]?adc|apparent diff")
_SIEMENS_B = re.compile(r"_b(\d+)")  # in Sequence Name


def mri_series(path: Path, frames: list[Frame], name: tuple[str, ...]) -> Iterator[tuple[Series, Stack, tuple]]:
    """Each stack in one series' frames, with its rank: diffusion first, then its ADC map."""
    by_kind = defaultdict(list)
    for frame in frames:
        by_kind[bool(_ADC.search(_said(frame)))].append(frame)
    groups = [(is_adc, group) for is_adc, own in sorted(by_kind.items()) for group in same_grid_groups(own)]
    for part, (is_adc, group) in enumerate(groups):
        with blamed_on(group[0].image.file.path):
            weights = list(map(_b_value, group))
            group = [frame for frame, b in zip(group, weights, strict=True) if b == max(weights)]
            is_diffusion = not is_adc and bool(max(weights) or _DIFFUSION.search(_said(group[0])))
            title = diffusion_title(max(weights)) if is_diffusion else ADC if is_adc else MRI
            stack = single_pass(group)
            series = _describe(path, stack, group, make_key(*name, part), title)
        yield series, stack, (not is_diffusion, not is_adc, -max(weights), -series.slices, series.key)


def _said(frame: Frame) -> str:
    header = frame.image.header
    own = text(functional_group(header, frame.index, "MRImageFrameTypeSequence"), "FrameType")
    return f"{own or frame.image_type} {plain_text(header, 'SeriesDescription')}".lower()


def _b_value(frame: Frame) -> float:
    """In s/mm²; 0 where it is not stated."""
    header = frame.image.header
    with suppress(TypeError, ValueError):
        return round(functional_group(header, frame.index, "MRDiffusionSequence").get("DiffusionBValue"), -1)
    named = _SIEMENS_B.search(text(header, "SequenceName"))
    return float(named[1]) if named else 0


def _describe(path: Path, stack: Stack, frames: list[Frame], key: str, title: str) -> Series:
    first = stack.frames[0]
    header = first.image.header
    problem = stack.problem()
    if "MOSAIC" in first.image_type:
        problem = "it is a mosaic, with many slices tiled in each image. Choose the trace series, or convert to NIfTI."
    elif not text(header, "PhotometricInterpretation").startswith("MONOCHROME"):
        problem = "it is a colour picture."
    return replace(series_of(path, stack, key, problem, partial(_load, stack, frames, title)), mri=title)


def _load(stack: Stack, frames: list[Frame], title: str, progress: Progress) -> Scan:
    geometry = stack.acquired
    at_place: dict[int, list[np.ndarray]] = defaultdict(list)
    by_image: dict[Image, dict[int, Frame]] = defaultdict(dict)
    for frame in frames:
        by_image[frame.image][frame.index] = frame
    for done, (image, own) in enumerate(by_image.items()):
        progress(done / len(by_image), "Reading slices")
        for index, stored in stored_planes(image, sorted(own)):
            slope, intercept = own[index].scaling
            place = int(np.abs(geometry.depths_mm - geometry.normal @ own[index].position).argmin())
            at_place[place].append(stored * np.float32(slope) + np.float32(intercept))
    values = np.stack([most_weighted(at_place[place]) for place in range(len(stack.frames))])
    volume = Volume(as_shown(stack.order.apply(values)), stack.geometry, identity=identity_of(frames[0].image.header))
    return Scan(volume, order=stack.order, frames=stack.frames, files=on_disk(i.file for i in by_image), mri=title)

"""From one compressed frame to its stored values. This runs only in the child processes of `decoder`."""

import sys
from contextlib import suppress
from typing import Any

import imagecodecs
import numpy as np

from medclust_gui.formats.ct.dicom.lossless_jpeg import Ending, ending_of, is_checkable, marker_segments

_COMPRESSED = "1.2.840.10008.1.2."
_LOSSY_JPEG, _RLE = _COMPRESSED + "4.51", _COMPRESSED + "5"
_LOSSLESS_JPEG = tuple(f"{_COMPRESSED}4.{process}" for process in (57, 70))
_JPEG_LS = tuple(f"{_COMPRESSED}4.{process}" for process in (80, 81))
_JPEG_2000 = tuple(f"{_COMPRESSED}4.{process}" for process in (90, 91, 201, 202, 203))
_LOSSLESS_FRAME, _LS_FRAME = 0xC3, 0xF7  # markers, whose segments begin with the precision
_SIZ, _SIZ_PRECISION_AT = b"\xff\x4f\xff\x51", 42  # ISO 15444-1 A.5.1


def decode_frame(encoded: bytes, syntax: str, options: dict[str, Any], quick: bool) -> tuple[np.ndarray, Ending]:
    """`options` are those of pydicom's decoders. Raises anything at all on a damaged stream.

    The `quick` codecs say nothing of damage, so they get only what raises or can be checked. GDCM is a third as fast,
    but it complains aloud and knows the faulty streams of old scanners.
    """
    is_wide = options["bits_allocated"] == 16
    is_checked = quick and is_wide and syntax in _LOSSLESS_JPEG and is_checkable(encoded)
    if quick and is_wide and (is_checked or syntax in (*_JPEG_LS, *_JPEG_2000, _RLE)):
        with suppress(Exception):
            plane, precision = _by_imagecodecs(encoded, syntax, options["bits_stored"])
            plane = plane.reshape(options["rows"], options["columns"])
            if not is_checked or ending_of(encoded, plane) is Ending.SOUND:
                return _signed(plane, precision, options["pixel_representation"]), Ending.SOUND
    by_gdcm = is_wide and syntax in (_LOSSY_JPEG, *_LOSSLESS_JPEG)
    plane = (_by_gdcm if by_gdcm else _by_pydicom)(encoded, syntax, options).reshape(options["rows"], -1)
    return plane, ending_of(encoded, plane) if is_checked else Ending.SOUND


def _by_imagecodecs(encoded: bytes, syntax: str, bits_stored: int) -> tuple[np.ndarray, int]:
    """The samples, and how many of their bits count."""
    if syntax == _RLE:
        return np.frombuffer(imagecodecs.dicomrle_decode(encoded, "<u2"), "<u2").copy(), bits_stored
    if syntax in _JPEG_2000:
        precision = (encoded[encoded.index(_SIZ) + _SIZ_PRECISION_AT] & 0x7F) + 1
        plane = imagecodecs.jpeg2k_decode(encoded, numthreads=1)
    else:
        is_ls = syntax in _JPEG_LS
        precision = min(bits_stored, marker_segments(encoded)[0][_LS_FRAME if is_ls else _LOSSLESS_FRAME][0])
        plane = (imagecodecs.jpegls_decode if is_ls else imagecodecs.jpeg8_decode)(encoded)
    return plane.astype(f"{plane.dtype.kind}2", casting="safe", copy=False), precision


def _signed(plane: np.ndarray, precision: int, signed: int) -> np.ndarray:
    """Only JPEG 2000 knows of signs. The rest hold two's complement in `precision` bits (PS3.5 8.2.1)."""
    if plane.dtype.kind == "u":
        plane = plane.view(np.int16) if signed else plane
        if precision < 16:
            plane <<= 16 - precision
            plane >>= 16 - precision
    return plane


def _by_pydicom(encoded: bytes, syntax: str, options: dict[str, Any]) -> np.ndarray:
    sys.modules["requests"] = None  # type: ignore[assignment]  # pydicom would load it, slowly, to fetch its examples
    from pydicom.encaps import encapsulate
    from pydicom.pixels import get_decoder

    return get_decoder(syntax).as_array(encapsulate([encoded]), raw=True, **options)[0]


def _by_gdcm(encoded: bytes, syntax: str, options: dict[str, Any]) -> np.ndarray:
    """pydicom is slow to load, and will not pass 12-bit lossy JPEG on to GDCM, which decodes it rightly."""
    import gdcm

    fragment, fragments = gdcm.Fragment(), gdcm.SequenceOfFragments.New()
    fragment.SetByteStringValue(encoded)
    fragments.AddFragment(fragment)
    pixel_data = gdcm.DataElement(gdcm.Tag(0x7FE0, 0x0010))
    pixel_data.SetValue(fragments.__ref__())
    bits, signed = options["bits_stored"], options["pixel_representation"]
    image = gdcm.Image()
    image.SetNumberOfDimensions(2)
    image.SetDimensions((options["columns"], options["rows"], 1))
    image.SetPixelFormat(gdcm.PixelFormat(1, 16, bits, bits - 1, signed))
    image.SetPhotometricInterpretation(gdcm.PhotometricInterpretation(gdcm.PhotometricInterpretation.MONOCHROME2))
    image.SetTransferSyntax(gdcm.TransferSyntax(gdcm.TransferSyntax.GetTSType(syntax)))
    image.SetDataElement(pixel_data)
    samples = image.GetBuffer().encode("utf-8", "surrogateescape")  # its buffer arrives as text
    return np.frombuffer(bytearray(samples), "ui"[signed] + "2")

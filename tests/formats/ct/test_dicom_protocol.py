import pytest
from pydicom.dataset import Dataset

from medclust_gui.formats.ct.dicom.protocol import has_bone_kernel, has_contrast


def header(**tags):
    dataset = Dataset()
    dataset.update(tags)
    return dataset


@pytest.mark.parametrize(
    "description",
    [
        *("Head non-contrast", "HEAD W/O CONTRAST", "Brain wo contrast", "NON CONTRAST HEAD", "Noncontrast", "NCCT"),
        *("PRE CONTRAST 5mm", "Pre-contrast", "Head_without_IV_contrast", "no contrast", "Unenhanced", "Non-enhanced"),
        *(
            "Plain",
            "Schädel nativ",
            "ohne KM",
            "Crâne sans injection",
            "CRANEO SIN CONTRASTE",
            "Kontrastsız",
            "Head C-",
        ),
    ],
)
def test_a_series_described_as_plain_is_plain_unless_an_agent_is_recorded(description):
    assert not has_contrast(header(SeriesDescription=description, ProtocolName="Head with contrast"))
    assert has_contrast(header(SeriesDescription=description, ContrastBolusAgent="Omnipaque"))


@pytest.mark.parametrize(
    "description",
    [
        *("Head with contrast", "HEAD W/ CONTRAST", "POST CONTRAST", "Post-contrast", "Postcontrast", "CECT brain"),
        *("Head +C", "C+ 5mm", "CTA head", "CarotidAngio 0.6", "Schädel mit KM", "Crâne injecté", "CON CONTRASTE"),
        *("Kontrastlı", "Perfusion", "VNC 5mm", "Contrast", "Head w/ contrast w/o MAR", "CTA pre-op"),
    ],
)
def test_contrast_by_description(description):
    assert has_contrast(header(SeriesDescription=description))


@pytest.mark.parametrize("description", ["Head 5.0 H31s", "Brain w/wo contrast", "Head pre-op", "Head w/o MAR", ""])
def test_a_description_that_does_not_settle_it_leaves_it_to_the_agent(description):
    assert not has_contrast(header(SeriesDescription=description))
    assert has_contrast(header(SeriesDescription=description, ContrastBolusAgent="APPLIED"))


@pytest.mark.parametrize("agent", ["NONE", "None", "no", "N/A", "0", "-", "", "no contrast", "ANONYMIZED"])
def test_an_agent_that_is_none(agent):
    assert not has_contrast(header(ContrastBolusAgent=agent, ContrastBolusVolume=0))


def test_contrast_by_dose_or_protocol_but_not_by_a_protocol_of_several_series():
    assert has_contrast(header(ContrastBolusVolume=80))
    assert has_contrast(header(ImageType=["ORIGINAL", "PRIMARY", "PERFUSION"]))
    assert has_contrast(header(ProtocolName="Head with contrast"))
    for name in ("Stroke CTA + perfusion", "Head with and without contrast", "Plain + contrast", "Head + neck angio"):
        assert not has_contrast(header(ProtocolName=name))


@pytest.mark.parametrize(
    "kernel", ["BONE", "BONEPLUS", "EDGE", "H60s", "H70h", ["Hr64h", "2"], "FC30", "FC81", "YC", "D"]
)
def test_bone_kernels(kernel):
    assert has_bone_kernel(header(ConvolutionKernel=kernel))


@pytest.mark.parametrize(
    "kernel", ["STANDARD", "SOFT", "STD+", "H31s", ["J40s", "3"], "Hr40", "FC26", "FC68", "UB", "SB"]
)
def test_soft_kernels(kernel):
    assert not has_bone_kernel(header(ConvolutionKernel=kernel, SeriesDescription="Head"))


def test_the_description_stands_in_for_a_kernel_that_is_missing_or_unknown():
    assert has_bone_kernel(header(SeriesDescription="THIN BONE"))
    assert has_bone_kernel(header(SeriesDescription="Bone 1mm", ConvolutionKernel="42"))
    assert not has_bone_kernel(header(SeriesDescription="Bone window", ConvolutionKernel="H31s"))

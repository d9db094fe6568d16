"""How each label is coded in a DICOM segmentation, in SNOMED CT (PS3.16 CID 7150 and 7151)."""

from medclust_gui.ct.labels import Label

Concept = tuple[str, str]  # code value and meaning

BRAIN = ("12738006", "Brain")
TISSUE = ("85756007", "Tissue")
_ANATOMY = ("91723000", "Anatomical Structure")
_ABNORMAL = ("49755003", "Morphologically Abnormal Structure")

# Category and type. A hyperdense region may be blood or calcium, so its code claims neither.
LABEL_CODES: dict[int, tuple[Concept, Concept]] = {
    Label.SKULL: (_ANATOMY, ("89546000", "Skull")),
    Label.CSF: (("91720002", "Body Substance"), ("65216001", "Cerebrospinal Fluid")),
    Label.WHITE_MATTER: (_ANATOMY, ("389080008", "White Matter")),
    Label.GREY_MATTER: (_ANATOMY, ("389081007", "Gray Matter")),
    Label.INFARCT: (_ABNORMAL, ("55641003", "Infarct")),
    Label.HYPERDENSE: (_ABNORMAL, ("52988006", "Lesion")),
    Label.OTHER: (TISSUE, ("87784001", "Soft tissue")),
}
FREE_CODES = (TISSUE, TISSUE)
BLOOD_CODES = (_ABNORMAL, ("50960005", "Hemorrhage"))
IN_BRAIN = (Label.WHITE_MATTER, Label.GREY_MATTER, Label.INFARCT)

# Segments must be numbered without gaps, so each one's description keeps its value in the label map.
VALUE_PREFIX = "MedClust label "
BLOOD_PREFIX = "MedClust blood finding "

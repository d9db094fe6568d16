"""The values of an exported label map."""

from enum import IntEnum


class Label(IntEnum):
    BACKGROUND = 0
    SKULL = 1
    CSF = 2
    WHITE_MATTER = 3
    GREY_MATTER = 4
    INFARCT = 5
    HYPERDENSE = 6
    OTHER = 7


LABEL_NAMES = {
    Label.BACKGROUND: "Background",
    Label.SKULL: "Skull",
    Label.CSF: "CSF",
    Label.WHITE_MATTER: "White matter",
    Label.GREY_MATTER: "Grey matter",
    Label.INFARCT: "Infarct",
    Label.HYPERDENSE: "Hyperdense",
    Label.OTHER: "Other tissue",
}

# Clusters with any other name are numbered from here.
FIRST_FREE_LABEL = len(Label)

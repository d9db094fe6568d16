"""Writes NIfTI-1 files."""

import numpy as np

LPS_TO_RAS = np.diag([-1.0, -1.0, 1.0, 1.0])
LABEL_INTENT = 1002
SYNTHETIC_NOTE = "synthetic"

"""`medclust eeg`."""

from medclust_gui.workflows.eeg.kind import KIND
from medclust_gui.workflows.kind import Command

COMMAND = Command(KIND)

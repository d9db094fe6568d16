"""The reader's own montages, which are kept with the window's preferences and offered for every recording."""

import json

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from medclust_gui.eeg.montage import MONTAGES, Montage, own_montage
from medclust_gui.eeg.recording import Recording
from medclust_gui.jobs.errors import UserError
from medclust_gui.ui.preferences import preferences
from medclust_gui.ui.widgets import dialogs
from medclust_gui.ui.widgets.controls import column, described, label

KEY = "eeg/montages"
MAX_NAME_LENGTH = 24
HOW = (
    "One chain to a line, such as Fp1-F7-T3-T5-O1, or traces between commas, such as T3-Cz, T4-Avg, ECG. "
    "A gap is drawn between the lines. Save it empty to delete it."
)


def saved_montages() -> dict[str, str]:
    """Each one's text, by its name."""
    try:
        return {str(name): str(text) for name, text in json.loads(str(preferences().value(KEY, "{}"))).items()}
    except (ValueError, AttributeError):
        return {}


def edit_montage(parent: QWidget, recording: Recording, shown: Montage) -> str | None:
    """Starts from the montage in view. Gives the name of the one to show, or None if nothing was saved."""
    saved = saved_montages()
    chains: dict[int, list[str]] = {}
    for trace in shown.traces:
        chains.setdefault(trace.chain, []).append(trace.name)
    wanted, trouble = shown.name if shown.name in saved else "My montage", ""
    lines = saved.get(shown.name) or "\n".join(map(", ".join, chains.values()))
    while True:
        name, text = QLineEdit(wanted, maxLength=MAX_NAME_LENGTH), QPlainTextEdit(lines, tabChangesFocus=True)
        parts = column(
            described(name, "Name", "Shown in the list of montages."), label(HOW, "muted"), described(text, "Traces")
        )
        if trouble:
            parts.addWidget(label(trouble, "notice"))
        if not dialogs.confirmed(parent, "Own montage", "Save", parts, width=520, required=name):
            return None
        wanted, lines = " ".join(name.text().split()), text.toPlainText().strip()
        try:
            if wanted in (*MONTAGES, *MONTAGES.values()):
                raise UserError("A standard montage has that name.")
            if lines:
                own_montage(recording, wanted, lines)
        except UserError as error:
            trouble = str(error)
            continue
        preferences().setValue(
            KEY, json.dumps({each: kept for each, kept in (saved | {wanted: lines}).items() if kept})
        )
        return wanted if lines else next(iter(MONTAGES))

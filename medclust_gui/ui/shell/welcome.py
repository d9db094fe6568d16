"""What the centre shows while no case is open."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from medclust_gui import INTENDED_USE
from medclust_gui.ui.shell.opener import Opener
from medclust_gui.ui.widgets.controls import button, column, label, row
from medclust_gui.workflows.kinds import KINDS


def welcome_page(opener: Opener) -> QWidget:
    title = label("MedClust", "title")
    invitation = label("Drop a head CT, a folder of patients, an EEG, a patient table or a project here.")
    or_demo, use = label("Or try a synthetic demo:", "muted"), label(INTENDED_USE, "muted")
    for text in (title, invitation, or_demo, use):
        text.setAlignment(Qt.AlignmentFlag.AlignCenter)
    opening = row(
        None,
        button(
            "Open folder…", "A DICOM folder, a CD, a folder of patients, or the results of a batch.", opener.pick_folder
        ),
        button("Open file…", "A DICOM, zip, NIfTI, picture, EEG, table or project file.", opener.pick_file),
        None,
    )
    demos = [
        button(kind.title, "Made-up data with known truth.", partial(opener.open_demo, name))
        for name, kind in KINDS.items()
    ]
    layout = column(None, title, invitation, opening, or_demo, row(None, *demos, None), None, use, margin=20)
    layout.setSpacing(14)
    page = QWidget()
    page.setLayout(layout)
    return page

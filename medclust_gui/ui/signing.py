"""Asks who signs, and signs."""

from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from medclust_gui.jobs.errors import UserError
from medclust_gui.ui import dialogs
from medclust_gui.ui.controls import build, label
from medclust_gui.ui.preferences import preferences
from medclust_gui.ui.session import Session

EXPLANATION = (
    "Signing records your name, the time, the settings and a fingerprint of the data. "
    "Any later edit makes the case a draft again."
)


def sign(window: QWidget, session: Session) -> None:
    study = session.study
    try:
        study.check_signable()
    except UserError as error:
        dialogs.tell(window, str(error))
        return
    reviewer = build(
        QLineEdit, str(preferences().value("reviewer", "")), toolTip="Your name, as the report will show it."
    )
    comment = build(QLineEdit, toolTip="Optional. It goes into the report and the project.")
    form = QFormLayout()
    form.addRow("&Reviewer", reviewer)
    form.addRow("&Comment", comment)
    if dialogs.confirmed(
        window, "Sign", "Sign", label(study.kind.headline(study).text), form, label(EXPLANATION, "muted")
    ):
        name, remark = reviewer.text(), comment.text()
        preferences().setValue("reviewer", name)
        session.decide_slowly("Sign", lambda study, _: study.signed(name, remark))

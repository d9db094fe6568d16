"""Asks who signs, and signs."""

from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from medclust_gui.jobs.errors import UserError
from medclust_gui.review.naming import MAX_NAME_LENGTH
from medclust_gui.ui.preferences import preferences
from medclust_gui.ui.session import Session
from medclust_gui.ui.widgets import dialogs
from medclust_gui.ui.widgets.controls import build, label
from medclust_gui.workflows.opening import study_name
from medclust_gui.workflows.study import Study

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
    reviewer = build(QLineEdit, str(preferences().value("reviewer", "")), maxLength=MAX_NAME_LENGTH)
    reviewer.setToolTip("Your name, as the report will show it.")
    comment = build(QLineEdit, toolTip="Optional. It goes into the report and the project.")
    form = QFormLayout()
    form.addRow("&Reviewer", reviewer)
    form.addRow("&Comment", comment)
    whose = " · ".join(dict.fromkeys(list(study.kind.identity(study.source).values())[:2])) or study_name(study)
    parts = label(whose, "muted"), label(study.kind.headline(study).text), form, label(EXPLANATION, "muted")
    # The labels are made while the reviewer types, so that signing is done before any next key can close the case.
    session.submit("labels", lambda _: study.labels, quiet=True)
    if dialogs.confirmed(window, "Sign", "Sign", *parts, required=reviewer):
        name, remark = reviewer.text(), comment.text()
        preferences().setValue("reviewer", name)
        session.decide("Sign", lambda now: _unchanged(study, now).signed(name, remark))


def _unchanged(shown: Study, now: Study) -> Study:
    if now.state is not shown.state:
        raise UserError("The case changed while you were signing. Please look at it, and sign again.")
    return shown

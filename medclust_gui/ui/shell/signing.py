"""Shows the page that is about to be signed, asks who signs, and signs."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QKeyEvent, QPixmap
from PySide6.QtWidgets import QApplication, QCheckBox, QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QWidget

from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.progress import Progress
from medclust_gui.review.naming import MAX_NAME_LENGTH
from medclust_gui.ui.preferences import preferences
from medclust_gui.ui.session import Session
from medclust_gui.ui.widgets import dialogs
from medclust_gui.ui.widgets.controls import build, column, label, row, scrolling
from medclust_gui.workflows.opening import study_name
from medclust_gui.workflows.study import Study

EXPLANATION = (
    "Signing records your name, the time, the settings and a fingerprint of the data. "
    "Any later edit makes the case a draft again."
)
PAGE_WIDTH, PAGE_HEIGHT = 794, 1123  # A4 at 96 pixels to the inch
FORM_WIDTH = 320
SCREEN_MARGIN = 70  # for the title bar and the dialog's own frame


class SignDialog(QDialog):
    """It opens at once, so that the keys that follow are typed into it. Sign waits for the page."""

    def __init__(self, window: QWidget, study: Study) -> None:
        super().__init__(window)
        self.setWindowTitle("Sign")
        self.reviewer = build(QLineEdit, str(preferences().value("reviewer", "")), self, maxLength=MAX_NAME_LENGTH)
        self.reviewer.setToolTip("Your name, as the report will show it.")
        self.comment = build(QLineEdit, self, toolTip="Optional. It goes into the report and the project.")
        form = QFormLayout()
        form.addRow("&Reviewer", self.reviewer)
        form.addRow("&Comment", self.comment)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.go = buttons.addButton("Sign", QDialogButtonBox.ButtonRole.AcceptRole)
        self.go.setDefault(True)
        self.page = label("Laying out the report…", "muted")
        self.page.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.page.setAccessibleName("The report's first page")
        self._sheet = scrolling(self.page)
        self._shown = False

        whose = " · ".join(dict.fromkeys(list(study.kind.identity(study.source).values())[:2])) or study_name(study)
        suggested = [f"• {each}" for each in study.kind.suggestions(study)]
        self.suggestions = label("\n".join(["Still only suggested:", *suggested]), "notice")
        contradictions = study.kind.contradictions(study)
        self.question = label("\n".join(contradictions), "urgent")
        self.insist = build(QCheckBox, "Sign it &as it stands", checked=not contradictions)
        headline = label(study.kind.headline(study).text)
        heading = label(whose, "muted"), headline, self.question, self.insist, self.suggestions
        side = build(QWidget, minimumWidth=FORM_WIDTH, maximumWidth=FORM_WIDTH)
        side.setLayout(column(*heading, None, form, label(EXPLANATION, "muted"), buttons, margin=8))
        self.setLayout(column(row(self._sheet, side), margin=6))
        self.suggestions.setVisible(bool(suggested))
        for part in (self.question, self.insist):
            part.setVisible(bool(contradictions))

        room = self.screen().availableSize().boundedTo(window.size())
        frame = FORM_WIDTH + self._sheet.verticalScrollBar().sizeHint().width() + 20
        self.scale = min(1.0, (room.width() - SCREEN_MARGIN - frame) / PAGE_WIDTH)
        self.resize(round(PAGE_WIDTH * self.scale) + frame, min(PAGE_HEIGHT, room.height() - SCREEN_MARGIN))
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.reviewer.textChanged.connect(self._allow)
        self.insist.toggled.connect(self._allow)
        self.reviewer.setFocus()
        self._allow()

    def show_page(self, page: QImage | UserError) -> None:
        """A report that cannot be laid out does not stand in the way of signing the result."""
        if isinstance(page, QImage):
            page.setDevicePixelRatio(self.devicePixelRatioF())
            self.page.setPixmap(QPixmap.fromImage(page))
        else:
            self.page.setText(f"The report cannot be shown. {page}")
        self._shown = True
        self._allow()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            self._sheet.verticalScrollBar().keyPressEvent(event)
        else:
            super().keyPressEvent(event)

    def _allow(self) -> None:
        self.go.setEnabled(self._shown and self.insist.isChecked() and bool(self.reviewer.text().strip()))


def sign(window: QWidget, session: Session) -> None:
    if focused := QApplication.focusWidget():
        focused.clearFocus()  # text that is still being typed becomes part of the case
        focused.setFocus()
    study = session.study
    try:
        study.check_signable()
    except UserError as error:
        dialogs.tell(window, str(error))
        return
    dialog = SignDialog(window, study)
    job = partial(_first_page, study, dialog.scale * dialog.devicePixelRatioF())
    session.submit("first page", job, dialog.show_page, dialog.show_page, quiet=True)
    agreed = dialogs.accepted(dialog)
    session.drop("first page")
    if agreed:
        name, remark = dialog.reviewer.text(), dialog.comment.text()
        preferences().setValue("reviewer", name)
        session.decide("Sign", lambda now: _unchanged(study, now).signed(name, remark))


def _first_page(study: Study, scale: float, progress: Progress) -> QImage:
    from medclust_gui.figures.pdf.writer import first_page
    from medclust_gui.figures.report import report_document

    _ = study.labels  # made now, so that signing is done before any next key can close the case
    return first_page(report_document(study, anonymous=False), scale, progress)


def _unchanged(shown: Study, now: Study) -> Study:
    if now.state is not shown.state:
        raise UserError("The case changed while you were signing. Please look at it, and sign again.")
    return shown

"""The Algorithm panel. A changed setting re-clusters at once."""

from PySide6.QtWidgets import QWidget

from medclust_gui.ui.session import Session
from medclust_gui.ui.widgets.controls import column
from medclust_gui.ui.widgets.settings_form import SettingsForm


class AlgorithmPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.form = SettingsForm(session.study.state.settings)
        self.setLayout(column(self.form, None, margin=8))
        self.form.edited.connect(self._change)
        session.changed.connect(self._refresh)

    def _change(self, name: str, value: object) -> None:
        self._session.change_settings(**{name: value})
        self._refresh()  # puts a refused value back

    def _refresh(self) -> None:
        self.form.show_settings(self._session.study.state.settings)

"""The dark look of a reading room."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from medclust_gui.figures.palette import SCREEN
from medclust_gui.ui.widgets.controls import RESOURCES, icon

URGENT = "#ff7b72"
GOOD = "#6fd08c"
_WINDOW, _RAISED, _DISABLED = "#15181d", "#2a303a", "#626b78"


def apply_theme(application: QApplication) -> None:
    if application.styleSheet():
        return
    application.setStyle("Fusion")
    application.styleHints().setColorScheme(Qt.ColorScheme.Dark)
    role = QPalette.ColorRole
    palette = QPalette(QColor(_RAISED), QColor(SCREEN.background))
    for roles, colour in (
        ((role.Base, role.ToolTipBase), _WINDOW),
        ((role.AlternateBase,), SCREEN.background),
        ((role.WindowText, role.Text, role.ButtonText, role.ToolTipText), SCREEN.ink),
        ((role.PlaceholderText,), SCREEN.muted),
        ((role.Highlight,), "#27527f"),
        ((role.HighlightedText,), "#ffffff"),
        ((role.Link, role.Accent), SCREEN.accent),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(_DISABLED))
    application.setPalette(palette)
    font = application.font()
    font.setPointSizeF(min(font.pointSizeF(), 9) if QApplication.platformName() != "cocoa" else font.pointSizeF())
    application.setFont(font)
    sheet = (RESOURCES / "theme.qss").read_text(encoding="utf-8")
    application.setStyleSheet(sheet.replace("@icons", str(RESOURCES / "icons").replace("\\", "/")))
    application.setWindowIcon(icon("medclust"))

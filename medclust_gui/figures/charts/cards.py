"""Draws the `Cards` layer."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from medclust_gui.figures.charts.chart import Cards
from medclust_gui.figures.charts.projection import Projection
from medclust_gui.figures.palette import Style
from medclust_gui.figures.strokes import CENTRE, Font, pen

BAR_HEIGHT, PADDING, CORNER = 5, 3, 3


def draw_cards(painter: QPainter, cards: Cards, to: Projection, style: Style) -> None:
    heavy, light = Font(11, bold=True), Font(10)
    for x, y, (title, verdict, footer), shares in zip(cards.x, cards.y, cards.texts, cards.shares, strict=True):
        box = to.box(x, y, cards.width, cards.height)
        painter.setPen(pen(style.muted, 0.6))
        painter.setBrush(QColor(style.grid))
        painter.drawRoundedRect(box, CORNER, CORNER)
        inner = box.adjusted(PADDING, 1, -PADDING, -BAR_HEIGHT - PADDING)
        left = inner.left()
        for share, colour in zip(shares, cards.colours, strict=True):
            part = QRectF(left, inner.bottom(), share * inner.width(), BAR_HEIGHT)
            painter.fillRect(part, QColor(style.resolve(colour)))
            left = part.right()

        # A small card gives up its title's second line first, then its footer.
        room = int(inner.height() / light.height + 0.2)
        if room < 1 or inner.width() < 16:
            continue
        below = [(heavy, verdict, style.ink), (light, footer, style.ink)] if verdict else [(light, footer, style.muted)]
        joined = title.replace("\n", " ")
        titles = title.split("\n", 1) if heavy.width(joined) > inner.width() and room > 1 + len(below) else [joined]
        lines = [*((heavy, text, style.ink) for text in titles), *below][:room]
        top = inner.center().y() - len(lines) * light.height / 2
        for index, (font, text, colour) in enumerate(lines):
            line = QRectF(inner.left(), top + index * light.height, inner.width(), light.height)
            font.write(painter, line, text, colour, CENTRE)


def outline_card(painter: QPainter, box: QRectF, line: QPen) -> None:
    painter.setPen(line)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(box, CORNER, CORNER)

"""Lists where readers differ in the open recording, and takes the view to each place."""

from collections.abc import Sequence

from PySide6.QtWidgets import QAbstractItemView, QWidget

from medclust_gui.figures.pdf.document import Table
from medclust_gui.review.opinions import Opinions
from medclust_gui.ui.session import Session
from medclust_gui.ui.widgets.controls import column, label
from medclust_gui.ui.widgets.result_table import ResultTable

MAX_LISTED = 1000


class DifferencesPage(QWidget):
    def __init__(self, session: Session, readers: Sequence[str], opinions: Opinions) -> None:
        super().__init__()
        pieces = sorted(opinions.disputed, key=lambda at: -opinions.sizes[at])[:MAX_LISTED]
        places, clock = opinions.places[pieces].tolist(), session.study.source.clock
        rows = [
            [clock(start, 1), f"{end - start:.1f}", *(opinions.titles[code] for code in opinions.codes[:, at])]
            for at, (start, end) in zip(pieces, places, strict=True)
        ]
        self.table = ResultTable("Differences")
        self.table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.table.show_table(Table(["From", "Seconds", *readers], rows))
        text = "Where the readers differ, the longest first. The traces are shaded there."
        if len(opinions.disputed) > MAX_LISTED:
            text += f" {MAX_LISTED:,} are listed."
        self.setLayout(column(label(text if rows else "The readers agree throughout.", "muted"), self.table, margin=6))
        self.table.currentCellChanged.connect(lambda line, *_: session.place_wanted.emit(tuple(places[line])))
        self.table.selectRow(0)

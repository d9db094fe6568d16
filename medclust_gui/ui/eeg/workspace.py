"""The centre of the window for an EEG, and its menus."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import ClassVar

import numpy as np
from PySide6.QtCore import QPoint, QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLineEdit, QMenu, QScrollBar, QSplitter, QStackedWidget, QTabBar, QWidget

from medclust_gui.eeg.labelling import Span
from medclust_gui.eeg.names import BACKGROUND, STANDARD_NAMES
from medclust_gui.review.naming import MAX_NAME_LENGTH
from medclust_gui.review.opinions import Opinions
from medclust_gui.ui.eeg.about_button import AboutButton
from medclust_gui.ui.eeg.channels_panel import ChannelsPanel
from medclust_gui.ui.eeg.gallery import Gallery
from medclust_gui.ui.eeg.opinions import ReaderLanes
from medclust_gui.ui.eeg.review_panel import ReviewPanel
from medclust_gui.ui.eeg.similar_panel import SimilarPanel
from medclust_gui.ui.eeg.timeline import Timeline
from medclust_gui.ui.eeg.toolbar import DisplayBar
from medclust_gui.ui.eeg.traces import TraceView
from medclust_gui.ui.eeg.viewer import Viewer
from medclust_gui.ui.readers.differences import DifferencesPage
from medclust_gui.ui.session import Session
from medclust_gui.ui.widgets import dialogs
from medclust_gui.ui.widgets.controls import action, column, fill, label, plain_tip, row
from medclust_gui.ui.workspace import MenuEntries, Workspace
from medclust_gui.workflows.eeg.review import labelled, next_occurrence


class EegWorkspace(Workspace):
    review_title = "Review"
    gestures: ClassVar[Mapping[str, str]] = {
        "Left, Right": "Move a quarter of a page; with Shift, a whole page",
        "Up, Down": "Scroll the channels",
        "Page Up, Page Down": "Show more or fewer channels",
        "Home, End": "Shorter or longer page",
        "Ctrl+arrows": "Select the neighbouring segment; with Shift, extend the selection",
        "Click": "Select a segment; with Ctrl, add it",
        "Drag": "Select a span of the channels dragged over; with Shift, of all",
        "Right click": "Label the selection",
        "Wheel": "Move in time; with Shift, scroll the channels; over the timeline, zoom it",
    }

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        viewer = self.viewer = Viewer(session, self)
        self.bar, self.traces, self.timeline = DisplayBar(viewer), TraceView(viewer), Timeline(viewer)
        self.gallery, self.review, self.channels = Gallery(viewer), ReviewPanel(viewer), ChannelsPanel(session)
        self._scroll = QScrollBar()
        self._scroll.setToolTip("Scroll the channels.")
        self.similar = SimilarPanel(viewer)
        above = QWidget()
        above.setLayout(row(self.traces, self._scroll, self.similar))
        page = self._page = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=3)
        for part, stretch in ((above, 5), (self.timeline, 1)):
            page.addWidget(part)
            page.setStretchFactor(page.indexOf(part), stretch)
        page.setSizes([600, 120])
        page.setFocusProxy(self.traces)
        self.tabs, self._pages = QTabBar(documentMode=True, usesScrollButtons=False, drawBase=False), QStackedWidget()
        for title, tip, shown in (
            ("Traces", "The recording, coloured by cluster. (G)", page),
            ("Gallery", "Examples of every cluster. (G)", self.gallery),
        ):
            self.tabs.setTabToolTip(self.tabs.addTab(title), plain_tip(tip))
            self._pages.addWidget(shown)
        self.tabs.currentChanged.connect(self._pages.setCurrentIndex)
        self.tabs.currentChanged.connect(lambda at: self.bar.setEnabled(at == 0))
        self.about = AboutButton(session)
        head = row(self.tabs, self.bar, self.about)
        head.setStretch(2, 1)
        stack = column(head, self._pages)
        stack.setSpacing(0)
        self.setLayout(stack)
        self.setFocusProxy(self.traces)

        self._labelling = self._label_actions()
        self._more = action(
            self, "More like t&his", "Find the waves that match the selected spike", self.similar.search, "L"
        )
        self.similar.label_wanted.connect(self._label)
        self.traces.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.traces.customContextMenuRequested.connect(self._offer_labels)
        self.traces.longer_wanted.connect(self.bar.length.step)
        self._scroll.valueChanged.connect(lambda first: viewer.show_rows(first, len(viewer.rows)))
        viewer.moved.connect(self._follow_page)
        viewer.selected.connect(self._follow_selection)
        viewer.jumped.connect(self._show_traces)
        viewer.follow_study()
        self._follow_page()
        self._follow_selection()
        QTimer.singleShot(0, self.traces, self.traces.setFocus)

    @property
    def position(self) -> tuple[str, float]:
        viewer = self.viewer
        row = min(viewer.selection_by_row, default=viewer.rows.start)
        return viewer.traces[row].name, viewer.page.start

    def go_to(self, place: tuple[float, float]) -> None:
        self.viewer.jump_to([Span(*place)])

    def hide_other_readers(self) -> None:
        self.viewer.change_page(annotations=False)

    def show_opinions(self, readers: Sequence[str], opinions: Opinions) -> None:
        self._page.insertWidget(1, ReaderLanes(self.viewer, self.traces, readers, opinions))
        self.review.setCurrentIndex(
            self.review.insertTab(0, DifferencesPage(self.session, readers, opinions), "Readers")
        )

    def data_panel(self) -> QWidget:
        return self.channels

    def review_panel(self) -> QWidget:
        return self.review

    def menus(self) -> dict[str, MenuEntries]:
        viewer, gain = self.viewer, self.bar.sensitivity
        return {
            "Review": [
                action(self, "&Next occurrence", "Of the selected cluster", partial(self._step_cluster, 1), "N"),
                action(
                    self, "&Previous occurrence", "Of the selected cluster", partial(self._step_cluster, -1), "Shift+N"
                ),
                action(self, "Next &unusual moment", "Go down the ranking", partial(self._step_unusual, 1), "U"),
                action(
                    self, "Previous unusual moment", "Go up the ranking", partial(self._step_unusual, -1), "Shift+U"
                ),
                self._more,
                None,
                *self._labelling,
                None,
                *self.review.events.edits,
            ],
            "View": [
                action(self, "Traces or &gallery", "Switch between them", self._switch_tab, "G"),
                action(self, "Next &montage", "View the traces in another montage", self._next_montage, "M"),
                action(
                    self, "&Own montage…", "Write or change a montage of your own", self.bar.edit_montage, "Shift+M"
                ),
                action(self, "&Taller waves", "Fewer µV/mm", partial(gain.step, -1), ["+", "="]),
                action(self, "&Smaller waves", "More µV/mm", partial(gain.step, 1), "-"),
                action(
                    self, "Cluster &colours", "Colour the traces by cluster", self._toggle_colours, "C", checked=True
                ),
                self._page_toggle("butterfly", "B&utterfly", "Lay the traces of each side over each other", "B"),
                self._page_toggle("time_of_day", "Time of &day", "Or else seconds from the start", "T"),
                self._page_toggle("annotations", "&Annotations", "Show the file's own notes on the traces", "Shift+A"),
                self._page_toggle("scale_bar", "Scale ba&r", "Show how tall a voltage is drawn", "S"),
                action(self, "Time&line", "Hide it to give the traces room", self._toggle_timeline, "Z", checked=True),
                action(
                    self, "Tre&nds", "Spectrogram, aEEG and asymmetry", self.timeline.toggle_trends, "Y", checked=True
                ),
                action(self, "Zoom the timeline &in", "About the page", partial(self.timeline.zoom.step, 1), "."),
                action(
                    self,
                    "Zoom the timeline ou&t",
                    "Up to the whole recording",
                    partial(self.timeline.zoom.step, -1),
                    ",",
                ),
                action(
                    self, "Go to the &beginning", "Of the recording", lambda: viewer.change_page(start=0), "Ctrl+Home"
                ),
                action(
                    self, "Go to the &end", "Of the recording", lambda: viewer.change_page(start=np.inf), "Ctrl+End"
                ),
            ],
        }

    def _page_toggle(self, field: str, text: str, tip: str, key: str) -> QAction:
        toggle = action(self, text, tip, keys=key, checked=getattr(self.viewer.page, field))
        toggle.toggled.connect(lambda on: self.viewer.change_page(**{field: on}))
        return toggle

    def _toggle_timeline(self) -> None:
        self.timeline.setVisible(self.timeline.isHidden())

    def _label_actions(self) -> list[QAction]:
        tips = dict.fromkeys(STANDARD_NAMES, "Give the selection this name") | {BACKGROUND: "Take it out of any event"}
        return [
            *(
                action(self, f"Label as {name}", tip, partial(self._label, name), str(key))
                for key, (name, tip) in enumerate(tips.items(), 1)
            ),
            action(self, "L&abel as…", "Give the selection a name of your own", self._label_freely, "A"),
            action(self, "&Remove label", "Hand the selection back to its clusters", partial(self._label, ""), "0"),
        ]

    def _label(self, name: str) -> None:
        spans = self.viewer.selection
        self.session.decide("Label" if name else "Remove label", lambda study: labelled(study, spans, name))

    def _label_freely(self) -> None:
        name = QLineEdit(maxLength=MAX_NAME_LENGTH)
        name.setToolTip("Pieces with the same name are counted together.")
        if dialogs.confirmed(self, "Label", "Label", label("Name of the selection"), name) and name.text().strip():
            self._label(name.text())

    def _offer_labels(self, point: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        fill(menu, [self._more, None, *self._labelling])
        menu.popup(self.traces.mapToGlobal(point))

    def _step_cluster(self, direction: int) -> None:
        viewer, chosen = self.viewer, self.session.selected
        if not chosen:
            self.session.said.emit("Select a cluster first, in the Clusters panel or the gallery.")
            return
        seen = [span for span in viewer.selection if viewer.page.shows(span.start, span.end)]
        since = (min(span.start for span in seen), max(span.end for span in seen)) if seen else (viewer.page.start,) * 2
        found = next_occurrence(viewer.study, chosen, since[direction > 0], direction)
        if len(found):
            viewer.jump_to(viewer.spans_of(found))
        else:
            self.session.said.emit(f"This cluster does not occur {'later' if direction > 0 else 'earlier'}.")

    def _step_unusual(self, by: int) -> None:
        self.review.setCurrentWidget(self.review.unusual)
        self.review.unusual.step(by)

    def _next_montage(self) -> None:
        """Those that this file cannot give are passed over."""
        names = [name for name in self.bar.montage.values if name]
        at = self.bar.montage.currentIndex() + 1
        for name in names[at:] + names[:at]:
            self.viewer.show_montage(name)
            if self.viewer.montage.name == name:
                self.session.said.emit(f"Montage: {self.bar.montage.currentText()}")
                return

    def _toggle_colours(self) -> None:
        self.viewer.coloured = not self.viewer.coloured
        self.viewer.moved.emit()

    def _switch_tab(self) -> None:
        self.tabs.setCurrentIndex(1 - self.tabs.currentIndex())
        (self.gallery if self.tabs.currentIndex() else self.traces).setFocus()

    def _show_traces(self) -> None:
        if self.tabs.currentIndex():
            self._switch_tab()

    def _follow_page(self) -> None:
        viewer = self.viewer
        with QSignalBlocker(self._scroll):
            self._scroll.setRange(0, len(viewer.traces) - len(viewer.rows))
            self._scroll.setPageStep(len(viewer.rows))
            self._scroll.setValue(viewer.rows.start)
        self._scroll.setVisible(len(viewer.rows) < len(viewer.traces) and not viewer.page.butterfly)
        self.position_changed.emit()

    def _follow_selection(self) -> None:
        self._more.setEnabled(bool(self.viewer.selection))
        for each in self._labelling:
            each.setEnabled(bool(self.viewer.selection) and self.session.has_run)


WORKSPACE = EegWorkspace

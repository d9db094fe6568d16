"""Which channels are clustered."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from medclust_gui.eeg.channels import MIN_EEG_RATE
from medclust_gui.eeg.montage import RECORDED, Trace, build_montage
from medclust_gui.ui.session import Session
from medclust_gui.ui.widgets.controls import column, label, plain_tip
from medclust_gui.workflows.eeg.prepared import montage_for


class ChannelsPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.list = QListWidget()
        self.list.setAccessibleName("Clustered channels")
        self.list.setFixedHeight(104)  # so that the notes on the file stay in sight below it
        self.list.setToolTip(plain_tip("Untick a bad electrode to leave it out of the clusters and of the average."))
        for trace, channel in zip(self._traces, session.study.source.channels, strict=True):
            item = QListWidgetItem(trace.title)
            item.setToolTip(plain_tip(f"{trace.name}: {trace.rate:g} Hz, {channel.unit or 'no unit'}"))
            if trace.rate < MIN_EEG_RATE:
                item.setFlags(Qt.ItemFlag.NoItemFlags)
            self.list.addItem(item)
        self.setLayout(column(label("Clustered channels", "muted"), self.list))
        self.list.itemChanged.connect(self._choose)
        session.changed.connect(self._refresh)
        self._refresh()

    @property
    def _traces(self) -> tuple[Trace, ...]:
        return montage_for(self._session.study.source, self._session.study.state.settings, RECORDED).traces

    def _refresh(self) -> None:
        with QSignalBlocker(self.list):
            for at, trace in enumerate(self._traces):
                self.list.item(at).setCheckState(Qt.CheckState.Checked if trace.analysed else Qt.CheckState.Unchecked)

    def _choose(self) -> None:
        source, settings = self._session.study.source, self._session.study.state.settings
        usual = build_montage(source, doubtful_unit=settings.doubtful_unit).traces
        ticks = [(trace, self.list.item(at).checkState() == Qt.CheckState.Checked) for at, trace in enumerate(usual)]
        self._session.change_settings(
            include=tuple(trace.name for trace, ticked in ticks if ticked and not trace.analysed),
            exclude=tuple(trace.name for trace, ticked in ticks if not ticked and trace.analysed),
        )

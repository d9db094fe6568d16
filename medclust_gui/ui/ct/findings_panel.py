"""The Findings panel: one key accepts, one rejects, and the next comes up."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QApplication, QPushButton, QSlider, QTreeWidgetItem, QWidget

from medclust_gui.ct.reading.edits import Verdict
from medclust_gui.ct.reading.findings import Listed
from medclust_gui.jobs.wording import capitalised
from medclust_gui.ui.ct.finding_facts import FindingFacts
from medclust_gui.ui.ct.findings_list import FindingsList
from medclust_gui.ui.ct.viewing import Viewing
from medclust_gui.ui.widgets.controls import (
    action,
    action_button,
    build,
    column,
    label,
    row,
    set_tone,
    show_text,
)
from medclust_gui.ui.widgets.focus import ignore_wheel, keep_keys_on_view
from medclust_gui.ui.workspace import MenuEntries
from medclust_gui.workflows.ct import decisions, narrative, wording
from medclust_gui.workflows.ct.results import counted_findings, findings_of
from medclust_gui.workflows.ct.source import CtStudy
from medclust_gui.workflows.ct.suggestions import hint_text, suggested, suggestion_text

SIZE_STEP = 12  # of the 255 grades
DETAIL_LINES = 4
EXTENDING = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier  # a selection in the list


class FindingsPanel(QWidget):
    def __init__(self, viewing: Viewing, below: QWidget) -> None:
        super().__init__()
        self._viewing, self._session = viewing, viewing.session
        self._seen: set[str] = set()  # the findings that have been on screen
        self._drag = 0
        self.notice = label(tone="muted")
        self.cautions = label(tone="notice")
        self.list = FindingsList()
        self.detail = label(tone="muted")
        self.detail.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.detail.setMinimumHeight(DETAIL_LINES * self.fontMetrics().lineSpacing())  # so that the buttons stay put
        self.scores = label()
        tip = "Accept this finding with its suggested age and place, and go to the next"
        confirm = partial(self._judge, Verdict.ACCEPTED, with_suggestions=True)
        self.confirm = action(self, "A&ccept with age and place", tip, confirm, "C", repeats=False)
        self.facts = FindingFacts(viewing, action_button(self.confirm, "Confirm (C)"))
        self.slider = build(
            QSlider, Qt.Orientation.Horizontal, minimum=1, maximum=255, singleStep=4, pageStep=SIZE_STEP
        )
        self.slider.setAccessibleName("Size")
        self.slider.setToolTip("Shrink or grow the selected finding. Comma and full stop do the same.")
        ignore_wheel(self.slider)

        self.accept, self.reject = (
            action(self, f"&{verb}", f"{verb} this finding and go to the next", judge, verb[0], repeats=False)
            for verb, judge in (
                ("Accept", partial(self._judge, Verdict.ACCEPTED)),
                ("Reject", partial(self._judge, Verdict.REJECTED)),
            )
        )
        self.weak = action(
            self,
            "&Weaker candidates",
            "List the candidates below the threshold too",
            self._toggle_weak,
            "W",
            checked=False,
        )
        self._weak_button = action_button(self.weak, "Weaker")
        self._weak_button.setCheckable(True)
        verdicts = row(
            action_button(self.accept, "Accept (A)"), action_button(self.reject, "Reject (R)"), self._weak_button
        )
        self.join = action(self, "&Join findings", "Make one of those selected in the list", self._join, "J")
        self.fill = action(
            self, "&Fill between slices", "Outline the slices that this finding skips", self._interpolate, "Shift+L"
        )
        sizing = row(
            label("Size", wrap=False), self.slider, action_button(self.join, "Join"), action_button(self.fill, "Fill")
        )
        parts = self.cautions, self.notice, self.list, self.detail, verdicts, sizing, self.facts, self.scores, below
        layout = column(*parts, margin=6)
        layout.setStretchFactor(self.list, 3)
        layout.setStretchFactor(below, 2)
        self.setLayout(layout)

        keep_keys_on_view(self.slider, *self.findChildren(QPushButton))
        self.list.currentItemChanged.connect(self._jump)
        self.list.itemClicked.connect(self._jump)
        self.slider.valueChanged.connect(self._resize)
        self.slider.sliderReleased.connect(self._end_drag)
        viewing.anatomy_fitted.connect(self._refresh)
        self._session.changed.connect(self._refresh)
        viewing.changed.connect(self._follow_view)
        self._look = ("", False)
        self._refresh()

    def menu_entries(self) -> MenuEntries:
        return [
            self.accept,
            self.confirm,
            self.reject,
            action(self, "&Next finding", "Go to the next finding", partial(self._step, 1), "N"),
            action(self, "&Previous finding", "Go to the one before", partial(self._step, -1), "P"),
            action(self, "En&large finding", "Take in more of its rim", partial(self._nudge, SIZE_STEP), "."),
            action(self, "S&hrink finding", "Keep only more of its core", partial(self._nudge, -SIZE_STEP), ","),
            self.join,
            action(
                self, "Split blood by co&mpartment", "Make a finding of each compartment", self._split, "Ctrl+Shift+J"
            ),
            self.fill,
            self.weak,
        ]

    def _follow_view(self) -> None:
        look = self._viewing.look
        if self._look != (look.finding, look.weak):
            self._look = look.finding, look.weak
            self._refresh()
        self._note_seen()

    def _note_seen(self) -> None:
        look, selected = self._viewing.look, self._viewing.selected
        if selected and look.overlay and (look.index in selected.extent.slices or not len(selected.extent.slices)):
            self._seen.add(selected.finding.key)

    def _refresh(self) -> None:
        listed, selected = self._viewing.listed, self._viewing.selected
        self.list.show_findings(listed, selected)
        self._note_seen()
        for control in (self.accept, self.reject, self.slider, self.fill):
            control.setEnabled(selected is not None)
        self.facts.show_finding(selected)
        self.confirm.setEnabled(
            selected is not None
            and (selected.finding.verdict != Verdict.ACCEPTED or bool(suggested(self._session.study, selected)))
        )
        self.join.setEnabled(len(listed) > 1)
        weaker = sum(each.finding.weak for each in findings_of(self._session.study))
        self._weak_button.setText(f"Weaker ({weaker})")
        self.weak.setEnabled(bool(weaker) or self._viewing.look.weak)
        self._weak_button.setChecked(self._viewing.look.weak)
        self._show_notice()
        self._show_selected(selected)

    def _show_notice(self) -> None:
        study = self._session.study
        show_text(self.cautions, " ".join(wording.cautions(study).values()))
        show_text(self.scores, "\n".join(narrative.score_lines(study)))
        if not self._session.has_run:
            waiting = "Findings appear here when the analysis has run."
            self.notice.setText("Nothing was looked for: see above the image." if self._session.problem else waiting)
            return
        blood, assessable = counted_findings(study, blood=True), study.run.prepared.assessable
        lines = [f"{wording.what_text(blood[0])}."] if blood else []
        if not assessable or not counted_findings(study, blood=False):
            lines.append(wording.absence_text(study))
            if assessable and not blood:
                if any(each.status == "weak" for each in findings_of(study)):
                    lines.append("W lists weaker candidates.")
                lines.append("To add a lesion, press G and click it.")
        set_tone(self.notice, "urgent" if blood else "muted" if assessable else "notice")
        self.notice.setText(" ".join([*lines, wording.haemorrhage_text(study)]))

    def _show_selected(self, selected: Listed | None) -> None:
        self._session.drop("density")
        if selected is None:
            self.detail.clear()
            return
        with QSignalBlocker(self.slider):
            self.slider.setValue(256 - selected.finding.cut)
        # On thin slices a density takes too long for a moving slider.
        study = self._session.study
        self._session.submit("density", lambda _: _detail(study, selected), self.detail.setText, quiet=True)

    def _jump(self, item: QTreeWidgetItem | None) -> None:
        if item is not None and not QApplication.keyboardModifiers() & EXTENDING:
            self._viewing.show_finding(self.list.shown[self.list.indexOfTopLevelItem(item)])

    def _step(self, count: int) -> None:
        listed, selected = self._viewing.listed, self._viewing.selected
        if listed:
            self._viewing.show_finding(listed[(listed.index(selected) + count) % len(listed) if selected else 0])

    def _judge(self, verdict: Verdict, with_suggestions: bool = False) -> None:
        if (selected := self._viewing.selected) is None:
            return
        if selected.finding.key not in self._seen:
            self._viewing.show_finding(selected)
            self._session.said.emit(f"This is finding {selected.number}. Look at it, then accept or reject it.")
            return
        verb = "Accept" if verdict == Verdict.ACCEPTED else "Reject"
        if offered := suggested(self._session.study, selected) if with_suggestions else {}:
            self._session.decide(
                "Confirm finding", lambda study: decisions.describe(study, selected.finding, verdict=verdict, **offered)
            )
        else:
            self._session.decide(f"{verb} finding", lambda study: decisions.judge(study, selected.finding, verdict))
        waiting = [each for each in self._viewing.listed if each.finding.verdict == Verdict.OPEN]
        if waiting:
            self._viewing.show_finding(next((each for each in waiting if each.number > selected.number), waiting[0]))
        else:
            self._session.said.emit("Every finding is decided. Ctrl+Enter signs.")

    def _nudge(self, step: int) -> None:
        if self.slider.isEnabled():
            self.slider.setValue(self.slider.value() + step)

    def _resize(self, value: int) -> None:
        if (selected := self._viewing.selected) is not None:
            gesture = (selected.finding.key, self._drag)
            self._session.decide(
                "Resize finding", lambda study: decisions.resize(study, selected.finding, 256 - value), gesture
            )

    def _end_drag(self) -> None:
        self._drag += 1

    def _join(self) -> None:
        group = self.list.chosen
        self._session.decide_slowly("Join findings", lambda study, _: decisions.join(study, group))

    def _split(self) -> None:
        if (selected := self._viewing.selected) is not None:
            self._session.decide_slowly(
                "Split finding", lambda study, _: decisions.split_by_compartment(study, selected)
            )

    def _interpolate(self) -> None:
        if (selected := self._viewing.selected) is not None:
            self._session.decide_slowly("Fill between slices", lambda study, _: decisions.interpolate(study, selected))

    def _toggle_weak(self) -> None:
        self._viewing.set(weak=self.weak.isChecked())
        if self.weak.isChecked() and (
            first := next((each for each in self._viewing.listed if each.finding.weak), None)
        ):
            self._viewing.show_finding(first)


def _detail(study: CtStudy, listed: Listed) -> str:
    finding, offered = listed.finding, suggestion_text(suggested(study, listed))
    facts = [wording.slices_phrase(listed), wording.density_text(listed), finding.place]
    if not listed.laterality.certain:
        facts.append("the midline is in doubt, and D draws it")
    if finding.by_reader:
        facts.append("added by you")
    lines = [
        f"{capitalised('; '.join(filter(None, facts)))}.",
        offered and f"Suggested: {offered}.",
        finding.lesion.note,
    ]
    return " ".join(filter(None, [*lines, hint_text(study, listed)]))

"""The ASPECTS tab: each region's evidence and tick on both sides, the score with its range, and the midline shift."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QGridLayout, QToolButton, QWidget

from medclust_gui.ct.anatomy.aspects import Call, ProposedAspects, ProposedRegion
from medclust_gui.ct.lesion import SIDES
from medclust_gui.ct.reading.edits import ASPECTS_REGIONS, Aspects
from medclust_gui.ui.ct.viewing import Viewing
from medclust_gui.ui.widgets.controls import build, button, column, described, label, row, set_tone, show_text
from medclust_gui.workflows.ct import anatomy, anatomy_exports, anatomy_scoring, decisions

KEY = "HU, difference from the other side, and share within a recent infarct. ? is doubtful."


class AspectsPanel(QWidget):
    """Each tick is a decision of its own, and makes that side's score the reader's."""

    def __init__(self, viewing: Viewing) -> None:
        super().__init__()
        self._viewing, self._session = viewing, viewing.session
        self.scores = {side: label() for side in SIDES}
        self.regions: dict[tuple[str, str], QCheckBox] = {}
        self.notice, self.key, self.shift = label(tone="notice"), label(KEY, "muted"), label()
        self.confirm = button("Confirm score", "Make the ticks of both sides your own score.", self._confirm)
        self.clear = button("Clear", "Drop your own score.", self._clear)
        self.show_shift = button("Show shift", "Go to the septum. Drag either end to correct it.", self._show_shift)
        self.confirm_shift = button("Confirm shift", "Make the proposed shift your own.", self._confirm_shift)
        scoring, shifting = row(self.confirm, self.clear, None), row(self.show_shift, self.confirm_shift, None)
        self.setLayout(column(self.notice, self._grid(), self.key, scoring, self.shift, shifting, None, margin=6))
        self._session.changed.connect(self.refresh)
        viewing.anatomy_fitted.connect(self.refresh)
        self.refresh()

    def _grid(self) -> QGridLayout:
        grid = build(QGridLayout, horizontalSpacing=6, verticalSpacing=1)
        for line, (region, meaning) in enumerate(ASPECTS_REGIONS.items(), 1):
            name = described(build(QToolButton, text=region, autoRaise=True), meaning, f"{meaning}. Go to it.")
            name.clicked.connect(partial(self._go_to, region))
            grid.addWidget(name, line, 0)
            for place, side in enumerate(SIDES, 1):
                box = described(QCheckBox(), f"{meaning}, {side}", f"Early ischaemic change: {meaning}, {side}.")
                box.clicked.connect(partial(self._toggle, side, region))
                self.regions[side, region] = box
                grid.addWidget(box, line, place)
        for place, side in enumerate(SIDES, 1):
            grid.addWidget(self.scores[side], 0, place)
            grid.setColumnStretch(place, 1)
        return grid

    def refresh(self) -> None:
        study = self._session.study
        proposal, confirmed = anatomy.proposal_of(study), anatomy_scoring.confirmed_scores(study)
        standing, proposed = anatomy_scoring.standing_scores(study), {each.side: each for each in proposal.aspects}
        self.setEnabled(self._session.has_run and self._viewing.volume.sided)
        for side in SIDES:
            self.scores[side].setText(f"{side.capitalize()}: {_score_words(confirmed.get(side), proposed.get(side))}")
            set_tone(self.scores[side], "good" if side in confirmed else "")
            evidence = {each.name: each for each in proposed[side].regions} if side in proposed else {}
            for region in ASPECTS_REGIONS:
                self.regions[side, region].setChecked(side in standing and region in standing[side].affected)
                self.regions[side, region].setText(_evidence(evidence[region]) if evidence else "")
        why_not = [f"No score is proposed. {proposal.why_not}"] if proposal.why_not else []
        doubts = anatomy_scoring.signing_doubts(study) if confirmed else []
        show_text(self.notice, "\n".join([*why_not, *doubts]))
        self.key.setVisible(bool(proposed))
        self.confirm.setEnabled(len(confirmed) < len(SIDES))
        self.clear.setEnabled(bool(confirmed))
        show_text(self.shift, "\n".join(sentence for sentence, _ in anatomy_exports.shift_lines(study)))
        shift = anatomy.standing_shift(study)
        self.show_shift.setVisible(shift is not None)
        self.confirm_shift.setVisible(shift is not None and shift not in study.state.edits.measurements)

    def open_on_regions(self) -> None:
        self.show()
        index, *point = self._viewing.look.voxel
        self._viewing.go_to((anatomy_scoring.scoring_slice(self._session.study, index), *point))

    def _toggle(self, side: str, region: str, _checked: bool = False) -> None:
        self._session.decide("Score ASPECTS", lambda study: anatomy_scoring.toggle_region(study, side, region))

    def _confirm(self) -> None:
        self._session.decide("Confirm ASPECTS", anatomy_scoring.confirm_scores)

    def _clear(self) -> None:
        self._session.decide("Clear ASPECTS", anatomy_scoring.clear_scores)

    def _go_to(self, region: str, _checked: bool = False) -> None:
        index = anatomy_scoring.slice_of(self._session.study, region)
        if index is not None:
            self._viewing.set(voxel=(index, *self._viewing.look.voxel[1:]), regions=True, overlay=True)

    def _show_shift(self) -> None:
        if shift := anatomy.standing_shift(self._session.study):
            self._viewing.go_to((shift.index, *shift.end))
            self._viewing.set(midline=True, overlay=True)

    def _confirm_shift(self) -> None:
        if shift := anatomy.proposed_shift(self._session.study):
            self._session.decide("Confirm the midline shift", lambda study: decisions.measure(study, shift))


def _score_words(confirmed: Aspects | None, proposed: ProposedAspects | None) -> str:
    if confirmed:
        return f"{confirmed.score}\nconfirmed"
    return f"{anatomy_exports.score_text(proposed)}\nproposed" if proposed else "not scored"


def _evidence(region: ProposedRegion) -> str:
    parts = ["?"] if region.call == Call.DOUBTFUL else []
    if region.mean_hu is not None and region.other_hu is not None:
        parts += [f"{region.mean_hu:.0f}", f"{region.mean_hu - region.other_hu:+.1f}".replace("-", "−")]
    if region.share >= 0.005:
        parts.append(f"{region.share:.0%}")
    return "  ".join(parts)

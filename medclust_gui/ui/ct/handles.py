"""The measurements on the slice shown, and the handles by which they are dragged."""

from dataclasses import dataclass, replace

import numpy as np

from medclust_gui.ct.reading.edits import Gauge, Measurement
from medclust_gui.ct.symmetry.midline import Point
from medclust_gui.ui.ct.viewing import Viewing
from medclust_gui.workflows.ct.anatomy import proposed_shift
from medclust_gui.workflows.ct.anatomy_exports import LEAST_SHIFT_MM


@dataclass(frozen=True)
class Handle:
    measurement: Measurement
    at_start: bool

    def moved_to(self, point: Point) -> Measurement:
        """A circle's centre takes the circle along."""
        old = self.measurement
        if not self.at_start:
            return replace(old, end=point)
        if old.gauge != Gauge.ROI:
            return replace(old, start=point)
        return replace(old, start=point, end=tuple(np.add(old.end, np.subtract(point, old.start)).tolist()))


def measurements_shown(viewing: Viewing) -> list[Measurement]:
    """A measurement belongs to an acquired slice, so a resliced view has none. A shift may be only proposed."""
    if not viewing.look.overlay or viewing.section.resliced:
        return []
    study = viewing.session.study
    measurements, proposed = list(study.state.edits.measurements), proposed_shift(study)
    if proposed and all(each.gauge != Gauge.SHIFT for each in measurements):
        worth_seeing = proposed.length_mm(viewing.volume.geometry) >= LEAST_SHIFT_MM
        measurements += [proposed] if worth_seeing or viewing.look.midline else []
    return [each for each in measurements if each.index == viewing.look.index]


def handle_near(viewing: Viewing, point: Point, reach_mm: float) -> Handle | None:
    def away_mm(handle: Handle) -> float:
        end = handle.measurement.start if handle.at_start else handle.measurement.end
        return float(np.hypot(*np.subtract(end, point) * viewing.volume.geometry.pixel_mm))

    handles = [Handle(each, at_start) for each in measurements_shown(viewing) for at_start in (False, True)]
    return min((each for each in handles if away_mm(each) <= reach_mm), key=away_mm, default=None)

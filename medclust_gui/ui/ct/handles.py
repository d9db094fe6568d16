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
    offset: Point  # of the view from the measurement's own slice

    def moved_to(self, point: Point) -> Measurement:
        """A circle's centre takes the circle along."""
        old, point = self.measurement, (point[0] - self.offset[0], point[1] - self.offset[1])
        if not self.at_start:
            return replace(old, end=point)
        if old.gauge != Gauge.ROI:
            return replace(old, start=point)
        return replace(old, start=point, end=tuple(np.add(old.end, np.subtract(point, old.start)).tolist()))


def measurements_shown(viewing: Viewing) -> dict[Measurement, Point]:
    """Each belongs to an acquired slice, from which a slab may be offset. A shift may be only proposed."""
    if not viewing.look.overlay:
        return {}
    study = viewing.session.study
    measurements, proposed = list(study.state.edits.measurements), proposed_shift(study)
    if proposed and all(each.gauge != Gauge.SHIFT for each in measurements):
        worth_seeing = proposed.length_mm(viewing.volume.geometry) >= LEAST_SHIFT_MM
        measurements += [proposed] if worth_seeing or viewing.look.midline else []
    offsets = {each: viewing.section.offset(each.index, each.start) for each in measurements}
    return {each: offset for each, offset in offsets.items() if offset is not None}


def handle_near(viewing: Viewing, point: Point, reach_mm: float) -> Handle | None:
    def away_mm(handle: Handle) -> float:
        end = handle.measurement.start if handle.at_start else handle.measurement.end
        return float(np.hypot(*(np.subtract(end, point) + handle.offset) * viewing.volume.geometry.pixel_mm))

    shown = measurements_shown(viewing).items()
    handles = [Handle(each, at_start, offset) for each, offset in shown for at_start in (False, True)]
    return min((each for each in handles if away_mm(each) <= reach_mm), key=away_mm, default=None)

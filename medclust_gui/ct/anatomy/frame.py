"""Sets the head frame on a scan: its pitch, size and place, from the outline of the skull's cavity alone."""

from dataclasses import dataclass

import cv2
import numpy as np

from medclust_gui.ct.anatomy import model
from medclust_gui.ct.anatomy.upright import UprightHead, shrunk, within_slabs

OUTLINE_POINTS = 900
PITCHES = (-35, -15, 5, 25)  # degrees to start from
MODEL_WIDTH_MM, MODEL_MIDDLE_MM, MODEL_TOP_MM = 140.0, -17.0, 81.0
DOME_MM = 60.0  # from the widest section to the vertex
# How far the outline is expected to stray from the model's, and a head's proportions from the model's.
OUTLINE_SPREAD_MM, SHAPE_SPREAD = 3.0, 0.07
PITCH_SPREAD = 0.5  # radians
INDEPENDENT_POINTS = 40  # neighbours on an outline stray together


@dataclass(frozen=True, eq=False)
class Frame:
    matrix: np.ndarray  # (3, 4): from `UprightHead.places_mm` to the frame
    pitch: float  # degrees by which the slices rise towards the front, against the line of the commissures
    scales: tuple[float, float, float]  # of the head against the model: width, length and height
    outline_mm: float  # the median distance of the skull from the model's

    def places(self, upright_mm: np.ndarray) -> np.ndarray:
        """(3, ...): the frame's x, y and z. Here x is negative on the patient's right."""
        return (self.matrix[:, :3] @ upright_mm.reshape(3, -1) + self.matrix[:, 3:]).reshape(upright_mm.shape)


def fit_frame(head: UprightHead) -> Frame | None:
    """None where too little of a skull is in view."""
    points = _outline_points(head)
    if points.shape[1] < INDEPENDENT_POINTS:
        return None
    pose, outline_mm = _best_pose(head, points)
    width, length, height = np.exp(-pose[:3]).tolist()
    return Frame(_matrix(pose), float(np.degrees(pose[3])), (width, length, height), outline_mm)


def _outline_points(head: UprightHead) -> np.ndarray:
    """(4, n): places on the inner table, with a row of ones. The edge of the picture is no skull."""
    step, square = 2, np.ones((3, 3), np.uint8)
    inside = within_slabs(cv2.morphologyEx, (shrunk(head.share, step) > 0.5).view(np.uint8), cv2.MORPH_CLOSE, square)
    rim = within_slabs(cv2.morphologyEx, inside, cv2.MORPH_GRADIENT, square).view(bool)
    rim &= within_slabs(cv2.erode, shrunk(head.seen, step), np.ones((5, 5), np.uint8)) > 0.9
    slab, row, column = np.nonzero(rim)
    stride = max(1, len(slab) // OUTLINE_POINTS) | 1
    outwards = np.abs(column - (rim.shape[2] - 1) / 2).astype(int)  # alike for a scan and its mirror image
    kept = (row + 2 * outwards + 3 * slab) % stride == 0
    points = head.places_at(slab[kept], row[kept], column[kept], step=step)
    return np.vstack([points, np.ones_like(points[:1])])


def _matrix(pose: np.ndarray) -> np.ndarray:
    """A pose is three log scales, the pitch, and the place forwards and upwards."""
    cos, sin = np.cos(pose[3]), np.sin(pose[3])
    linear = np.exp(pose[:3])[:, None] * np.array([[1, 0, 0], [0, cos, -sin], [0, sin, cos]])
    return np.column_stack([linear, [0, *pose[4:]]]).astype(np.float32)


def _best_pose(head: UprightHead, points: np.ndarray) -> tuple[np.ndarray, float]:
    scale = np.log(MODEL_WIDTH_MM / (2 * np.percentile(np.abs(points[0]), 97)))
    areas = head.share.sum(axis=(1, 2))
    # Where the vertex is cut off, the area of the last slab tells how much is missing.
    missing_mm = DOME_MM * (1 - np.sqrt(1 - areas[-1] / areas.max()))
    fits = []
    for pitch in np.radians(PITCHES):
        pose = np.array([scale, scale, scale, pitch, 0, 0])
        _, y, z = _matrix(pose) @ points
        low, high = np.percentile(y, [1, 99])
        pose[4:] = MODEL_MIDDLE_MM - (low + high) / 2, MODEL_TOP_MM - missing_mm - np.percentile(z, 99.5)
        fits.append(_settled(pose, points, 5))
    pose, _, _ = min(fits, key=lambda fit: fit[1])
    pose, _, distance_mm = _settled(pose, points, 5)
    return pose, distance_mm


def _settled(pose: np.ndarray, points: np.ndarray, rounds: int) -> tuple[np.ndarray, float, float]:
    """Reweighted least squares of the outline's distances. Gives the pose, its cost and the median distance."""
    proportions = np.zeros((3, 6))
    proportions[:, :3] = (np.eye(3) - 1 / 3) / SHAPE_SPREAD
    prior = proportions.T @ proportions + np.diag([0, 0, 0, PITCH_SPREAD**-2, 0, 0])
    per_mm = 1 / (model.BROAD_MM * np.sqrt(2 * np.pi))  # the slope of a blurred edge
    for _ in range(rounds):
        places = _matrix(pose) @ points
        values, slopes = model.seen_at(model.outline_look(), places)
        away, slope = (values[0] - 0.5) / per_mm, slopes[0] / per_mm
        turned = places - _matrix(pose)[:, 3:]
        pitching = slope[2] * turned[1] - slope[1] * turned[2]
        design = np.vstack([slope * turned, pitching, slope[1:]])
        strays = (away / OUTLINE_SPREAD_MM) ** 2
        weighted = design * (INDEPENDENT_POINTS / len(away) / OUTLINE_SPREAD_MM**2 / (1 + strays))
        cost = float(INDEPENDENT_POINTS * np.log1p(strays).mean() + pose @ prior @ pose)
        pose = pose - np.linalg.lstsq(weighted @ design.T + prior, weighted @ away + prior @ pose)[0]
    return pose, cost, float(np.median(np.abs(away)))

"""Moves by hand of a scan that lies over another."""

import cv2
import numpy as np

from medclust_gui.ct.geometry import Geometry


def nudged(
    pose: np.ndarray, geometry: Geometry, centre: np.ndarray, shift_mm: np.ndarray, turn: np.ndarray
) -> np.ndarray:
    """The pose under which the other scan appears moved, and turned about `centre`.

    Both are given along the view's axes: to the right, down, and towards the vertex. Turns are in degrees, and that
    about the last axis is clockwise.
    """
    across = geometry.column_step / geometry.pixel_mm[1]
    axes = np.column_stack([across, np.cross(geometry.normal, across), geometry.normal])
    move = np.eye(4)
    move[:3, :3] = cv2.Rodrigues(axes @ np.radians(turn))[0]
    move[:3, 3] = centre - move[:3, :3] @ centre + axes @ shift_mm
    return pose @ np.linalg.inv(move)

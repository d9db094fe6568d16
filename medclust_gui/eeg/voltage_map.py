"""Where electrodes lie on the head, seen from above with the nose up, and the field that their voltages imply."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from medclust_gui.eeg.electrodes import canonical, is_position, row_of, side
from medclust_gui.eeg.montage import Trace

# Each row's place on the midline, and the degrees from the nose at which it meets the ring through Fpz, T7 and Oz.
ROWS = {"AF": (0.75, 36), "F": (0.5, 54), "FC": (0.25, 72), "C": (0, 90), "CP": (-0.25, 108), "P": (-0.5, 126)}
ROWS |= {"PO": (-0.75, 144), "FT": ROWS["FC"], "T": ROWS["C"], "TP": ROWS["CP"], "FP": (1, 18), "O": (-1, 162)}
BELOW_THE_RING = {"T1": 70, "SP1": 74, "ZY1": 62, "A1": 94, "M1": 108, "O9": 162, "I1": 162, "IZ": 180, "NZ": 0}
HEAD_RADIUS = 1.25  # the ring through the nasion and the ears
REACH = 0.5  # of one electrode's voltage
MIN_ELECTRODES = 8
GRID = 48


@dataclass(frozen=True, eq=False)
class VoltageMap:
    field: np.ndarray  # (GRID, GRID) in µV against the mean of the electrodes; the front first, the left on the left
    places: dict[str, tuple[float, float]]
    at_electrodes: np.ndarray
    names: tuple[str, ...]  # of the electrodes, as the file spells them


def place_of(electrode: str) -> tuple[float, float] | None:
    """x to the patient's right and y to the front, with the ring at 1."""
    if not is_position(electrode):
        return None
    number = int(found[0]) if (found := re.search(r"\d+", electrode)) else 0
    row, outward, way = row_of(electrode), (number + 1) // 2, -1 if side(electrode) == "left" else 1
    if (degrees := BELOW_THE_RING.get(f"{row}{2 * outward - 1 if number else 'Z'}")) is not None:
        return way * HEAD_RADIUS * float(np.sin(np.radians(degrees))), HEAD_RADIUS * float(np.cos(np.radians(degrees)))
    if row not in ROWS:
        return None
    middle, angle = np.array([0, ROWS[row][0]]), np.radians(ROWS[row][1])
    ring = np.array([way * np.sin(angle), np.cos(angle)])
    share = min(outward, 1) if row in ("FP", "O") else outward / 4
    x, y = ring * HEAD_RADIUS if share > 1 else middle + share * (ring - middle)
    return float(x), float(y)


def voltage_map(traces: Sequence[Trace], voltages: np.ndarray) -> VoltageMap | None:
    """The smoothest field that has these differences, so that a bipolar file gives a map too. None with few places."""
    ends = [(trace.sites[0], trace.sites[1] if len(trace.sites) > 1 else trace.reference) for trace in traces]
    usable = [at for at, (electrode, _) in enumerate(ends) if place_of(electrode)]
    nodes = list(dict.fromkeys(node for at in usable for node in ends[at]))
    places = {node: place for node in nodes if (place := place_of(node))}
    if len(places) < MIN_ELECTRODES:
        return None
    nodes.sort(key=lambda node: node not in places)
    wiring = np.array([[(node == ends[at][0]) - (node == ends[at][1]) for node in nodes] for at in usable], float)
    points, axis = np.array(list(places.values())), np.linspace(-HEAD_RADIUS, HEAD_RADIUS, GRID)

    def likeness(others: np.ndarray) -> np.ndarray:
        distance = np.linalg.norm(others[:, None] - points, axis=2) * 3**0.5 / REACH
        found: np.ndarray = (1 + distance) * np.exp(-distance)  # Matérn 3/2, which does not overshoot
        return found

    covariance = 100 * np.eye(len(nodes))  # a reference with no place may be at any voltage
    covariance[: len(points), : len(points)] = likeness(points)
    solved = np.linalg.solve(wiring @ covariance @ wiring.T + 1e-3 * np.eye(len(usable)), voltages[usable])
    weights = (wiring.T @ solved)[: len(points)]
    at_electrodes = likeness(points) @ weights
    field = likeness(np.stack(np.meshgrid(axis, axis[::-1]), axis=2).reshape(-1, 2)) @ weights
    spelt = {canonical(part): part for trace in traces for part in trace.name.split("-")}
    names, mean = tuple(spelt.get(electrode, electrode) for electrode in places), at_electrodes.mean()
    return VoltageMap(field.reshape(GRID, GRID) - mean, places, at_electrodes - mean, names)

"""Where a kind's items lie in a picture, so that clusterings can be drawn and compared place by place."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from medclust_gui.workflows.study import Study


@dataclass(frozen=True, eq=False)
class Page:
    """A grid of places, unless `points` makes it a scatter."""

    caption: str
    x_label: str = ""
    y_label: str = ""
    x_span: tuple[float, float] | None = None  # of a grid: its left and right edge, with rows one unit apart
    rows: tuple[str, ...] = ()  # of a grid that is no image: the name of each row
    backdrop: np.ndarray | None = None  # of an image: its grey bytes
    sides: tuple[str, str] = ("", "")  # of an image: what lies at its left and right edge
    points: np.ndarray | None = None  # places × 2


class ItemMap(ABC):
    """Each kind has one, which `registry` finds. The places are laid out after the study's own run."""

    whole: str  # what the places make up, as in "3% of the recording"
    pages = 1

    def __init__(self, study: Study) -> None:
        self.source, self.prepared = study.source, study.run.prepared

    @abstractmethod
    def page(self, number: int) -> Page: ...

    @abstractmethod
    def items(self, prepared: Any, number: int) -> np.ndarray:
        """The item of `prepared` at each place of a page, or -1. It may stem from other settings than the study's."""

    def page_at(self, position: Any) -> int:
        """The page that holds this position of the kind's centre view."""
        return 0

    def place_size(self, number: int) -> float:
        """How much one place of this page counts, against those of other pages."""
        return 1.0

    def value_name(self) -> str:
        """What items of one value each measure."""
        return "Standardised value"

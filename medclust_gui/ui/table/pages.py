"""The tabs of the table's workspace. Each is imported and built when it is first shown."""

from collections.abc import Callable
from typing import NamedTuple

from medclust_gui.ui.session import Session
from medclust_gui.ui.table.page import Page


class Tab(NamedTuple):
    make: Callable[[Session], Page]
    tip: str


def _rows(session: Session) -> Page:
    from medclust_gui.ui.table.rows_page import RowsPage

    return RowsPage(session)


def _profile(session: Session) -> Page:
    from medclust_gui.ui.table.profile_page import ProfilePage

    return ProfilePage(session)


def _subtypes(session: Session) -> Page:
    from medclust_gui.ui.table.subtypes_page import SubtypesPage

    return SubtypesPage(session)


def _experiment(session: Session) -> Page:
    from medclust_gui.ui.table.experiment_page import ExperimentPage

    return ExperimentPage(session)


def _risk(session: Session) -> Page:
    from medclust_gui.ui.table.risk.page import RiskPage

    return RiskPage(session)


def _tree(session: Session) -> Page:
    from medclust_gui.ui.table.tree.page import TreePage

    return TreePage(session)


def _check(session: Session) -> Page:
    from medclust_gui.ui.table.check_page import CheckPage

    return CheckPage(session)


PAGES = {
    "Rows": Tab(_rows, "Every row, in a plot and in the grid"),
    "Profile": Tab(_profile, "What sets each cluster apart"),
    "Subtypes": Tab(_subtypes, "How each subgroup fares on the target"),
    "Experiment": Tab(_experiment, "Whether denoising helps to find the subtypes"),
    "Risk factors": Tab(_risk, "Which columns go with the target, and how well they predict it"),
    "Tree": Tab(_tree, "Rules that predict the target or explain the clusters"),
    "Check": Tab(_check, "Each column's spread, range and blanks, and the cells in question"),
}
